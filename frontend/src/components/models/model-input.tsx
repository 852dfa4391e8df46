import { useQuery } from "@tanstack/react-query";
import { type ComponentProps, useId } from "react";
import { providersQuery } from "@/api/providers";
import { Input } from "@/components/ui/field";

type Props = Omit<ComponentProps<"input">, "onChange"> & { onChange: (model: string) => void };

/** A model's name, with an example from each provider that is ready. */
export function ModelInput({ onChange, placeholder, ...rest }: Props) {
  const list = useId();
  const providers = useQuery(providersQuery).data;
  return (
    <>
      <Input
        list={list}
        placeholder={placeholder ?? providers?.default_llm}
        autoCapitalize="none"
        spellCheck={false}
        onChange={({ target }) => onChange(target.value)}
        {...rest}
      />
      <datalist id={list}>
        {providers?.items.map(({ name, ready, example }) => ready && <option key={name} value={example} />)}
      </datalist>
    </>
  );
}
