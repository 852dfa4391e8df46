import { useState } from "react";
import { wordFault } from "@/components/design/faults";
import { Notice } from "@/components/ui/notice";
import { Loading } from "@/components/ui/states";
import { TextBlock } from "@/components/ui/text-block";
import { HistoryEditor } from "./history-editor";
import { SAMPLE_HISTORY, type Situation, usePrompts } from "./prompts";
import { SettingWarnings } from "./setting-warnings";

/** The prompts exactly as the server would send them, for a history that the user can change. */
export function PromptPreview(situation: Situation) {
  const [history, setHistory] = useState(SAMPLE_HISTORY);
  const { data, error } = usePrompts({ ...situation, ...history });
  if (!data) return error ? <Notice tone="caution">{wordFault(error)}</Notice> : <Loading />;
  const tools = data.tools.map(({ name, description }) => `${name}: ${description}`);
  return (
    <>
      <SettingWarnings of={data.warnings} />
      <TextBlock label="System prompt" text={data.system} empty="No system message is sent." />
      <HistoryEditor history={history} onChange={setHistory} />
      <TextBlock label="Round prompt" text={data.prompt} />
      {data.chat_prompt && <TextBlock label="Chat prompt, sent before it" text={data.chat_prompt} />}
      {tools.length > 0 && <TextBlock label="Tools offered" text={tools.join("\n")} />}
    </>
  );
}
