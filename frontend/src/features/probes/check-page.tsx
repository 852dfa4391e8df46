import { useQuery } from "@tanstack/react-query";
import { getRouteApi } from "@tanstack/react-router";
import { Check, X } from "lucide-react";
import type { Schemas } from "@/api/client";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Checkbox } from "@/components/ui/field";
import { PagedTable } from "@/components/ui/paged-table";
import { Empty, LoadedPage } from "@/components/ui/states";
import { Td, Th } from "@/components/ui/table";
import { number, percent, words } from "@/lib/format";
import { QuestionDialog } from "./question-dialog";
import { RunFrame } from "./run-frame";
import { checkQuery } from "./runs";
import { intervalText, ShareBar } from "./share-bar";

type CheckResult = Schemas["CheckPublic"];

const route = getRouteApi("/checks/$id");

const GROUPS = {
  rules: "Payoffs and allowed moves",
  time: "This round, and earlier ones",
  state: "Counts of moves, and scores",
  all: "Every question",
};

export function CheckPage() {
  const id = Number(route.useParams().id);
  const query = useQuery(checkQuery(id));
  return (
    <LoadedPage title={`Check ${id}`} list="/agents" query={query}>
      {(check) => (
        <RunFrame type="checks" run={check}>
          <Accuracies groups={check.groups} />
          <Questions check={check} />
        </RunFrame>
      )}
    </LoadedPage>
  );
}

function Accuracies({ groups }: Pick<CheckResult, "groups">) {
  return (
    <Card
      title="Accuracy"
      description="With Wilson’s 95% interval. A reply that states no answer counts as wrong."
    >
      <ul className="grid grid-cols-2 gap-x-8 gap-y-5 tabular-nums lg:grid-cols-4">
        {groups.map(({ group, accuracy, correct, n, unreadable, ...interval }) => (
          <li key={group} className="flex flex-col">
            <h3 className="font-medium">{words(group)}</h3>
            <p className="flex-1 text-muted text-xs">{GROUPS[group]}</p>
            <p className="my-1 font-semibold text-xl">{percent(accuracy)}</p>
            {accuracy !== null && <ShareBar share={accuracy} {...interval} />}
            <p className="mt-1 text-muted text-xs">
              {n === 0 ? "Nothing asked" : `${number(correct)} of ${number(n)} · ${intervalText(interval)}`}
              {unreadable > 0 && ` · ${number(unreadable)} unreadable`}
            </p>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Questions({ check }: { check: CheckResult }) {
  const { question, wrong } = route.useSearch();
  const navigate = route.useNavigate();
  const show = (search: { question?: number; wrong?: true }) =>
    navigate({ search, replace: true, resetScroll: false });
  const rows = check.questions.filter(({ correct }) => !wrong || correct === false);
  const opened = check.questions.find((each) => each.number === question);
  const head = (
    <>
      <Th>Question</Th>
      <Th className="max-sm:hidden">Group</Th>
      <Th>Expected</Th>
      <Th>Answer</Th>
    </>
  );
  return (
    <Card
      flush
      title="Questions"
      description="Click one for its prompt and raw reply."
      actions={
        <div className="m-1.5">
          <Checkbox
            label="Only wrong ones"
            checked={Boolean(wrong)}
            onChange={(only) => show({ wrong: only || undefined })}
          />
        </div>
      }
    >
      {rows.length === 0 ? (
        <Empty title="No answer is wrong" icon={Check}>
          Clear the box to see them all.
        </Empty>
      ) : (
        <PagedTable label="Questions" head={head} rows={rows}>
          {(row) => (
            <>
              <Th scope="row">
                <button
                  type="button"
                  className="text-left hover:underline"
                  onClick={() => show({ wrong, question: row.number })}
                >
                  {row.question}
                </button>
              </Th>
              <Td className="text-muted max-sm:hidden">{words(row.group)}</Td>
              <Td>{row.expected}</Td>
              <Td>
                {row.correct === null ? (
                  <span className="text-muted">Not yet</span>
                ) : (
                  <Badge tone={row.correct ? "accent" : "danger"}>
                    {row.correct ? (
                      <Check role="img" aria-label="Right" />
                    ) : (
                      <X role="img" aria-label="Wrong" />
                    )}
                    {row.answer ?? "none read"}
                  </Badge>
                )}
              </Td>
            </>
          )}
        </PagedTable>
      )}
      {opened && (
        <QuestionDialog
          type="checks"
          run={check}
          numbers={[opened.number]}
          history={opened}
          title={opened.question}
          description={`The right answer is ${opened.expected}.`}
          onClose={() => show({ wrong })}
        />
      )}
    </Card>
  );
}
