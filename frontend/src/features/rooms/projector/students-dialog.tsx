import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/api/client";
import { FaultNotice } from "@/components/design/fault-notice";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { Dialog } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/field";
import { PagedTable } from "@/components/ui/paged-table";
import { Td, Th } from "@/components/ui/table";
import { plural } from "@/lib/format";
import { presentIn, type Room, type Student, useShowRoom } from "./room";

const ROUTE = "/api/v1/rooms/{code}/students/{id}";

export function StudentsDialog({ room, onClose }: { room: Room; onClose: () => void }) {
  const { code } = room;
  const show = useShowRoom(code);
  const [search, setSearch] = useState("");
  const [renamed, rename] = useState<Student>();
  const [removed, remove] = useState<Student>();
  const found = room.students.filter(({ nickname }) =>
    nickname.toLowerCase().includes(search.trim().toLowerCase()),
  );
  const path = ({ id }: Student) => ({ params: { path: { code, id } } });
  return (
    <Dialog
      title="Students"
      description={`${plural(presentIn(room).length, "student")} in the room.`}
      onClose={onClose}
    >
      <Input
        type="search"
        aria-label="Find a student"
        placeholder="Find a student"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
      {found.length === 0 ? (
        <p className="py-4 text-center text-muted">
          {search ? "No nickname fits." : "Nobody has joined yet."}
        </p>
      ) : (
        <div className="-mx-4 -my-2">
          <PagedTable
            label="Students"
            rows={found}
            size={8}
            head={
              <>
                <Th className="w-full">Nickname</Th>
                <Th>
                  <span className="sr-only">Actions</span>
                </Th>
              </>
            }
          >
            {(student) => (
              <>
                <Td className="wrap-anywhere font-medium">
                  {student.nickname} {student.state === "left" && <Badge>Left</Badge>}
                </Td>
                <Td className="space-x-1.5 whitespace-nowrap">
                  <Button size="sm" aria-label={`Rename ${student.nickname}`} onClick={() => rename(student)}>
                    Rename
                  </Button>
                  <Button
                    size="sm"
                    aria-label={`Remove ${student.nickname}`}
                    disabled={student.state === "left" || room.status === "closed"}
                    onClick={() => remove(student)}
                  >
                    Remove
                  </Button>
                </Td>
              </>
            )}
          </PagedTable>
        </div>
      )}
      {renamed && (
        <RenameDialog
          student={renamed}
          onSave={(nickname) => show(api.PATCH(ROUTE, { ...path(renamed), body: { nickname } }))}
          onClose={() => rename(undefined)}
        />
      )}
      {removed && (
        <ConfirmDialog
          title={`Remove ${removed.nickname}?`}
          description="They lose their seat, and a partner plays on against the filler. Their rounds are kept. Lock the room to keep them from joining again."
          yes="Remove the student"
          no="Keep"
          onConfirm={() => show(api.DELETE(ROUTE, path(removed)))}
          onClose={() => remove(undefined)}
        />
      )}
    </Dialog>
  );
}

type RenameProps = { student: Student; onSave: (nickname: string) => Promise<void>; onClose: () => void };

function RenameDialog({ student, onSave, onClose }: RenameProps) {
  const [nickname, setNickname] = useState(student.nickname);
  const save = useMutation({ mutationFn: onSave, onSuccess: onClose, meta: { inline: true } });
  return (
    <Dialog
      title={`Rename ${student.nickname}`}
      description="It changes on their phone and in the exports too."
      onClose={onClose}
    >
      <form
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate(nickname);
        }}
      >
        <Field label="Nickname">
          <Input
            required
            maxLength={40}
            value={nickname}
            onChange={({ target }) => setNickname(target.value)}
          />
        </Field>
        <FaultNotice of={save.error} />
        <Button type="submit" variant="primary" className="self-end" busy={save.isPending}>
          Save
        </Button>
      </form>
    </Dialog>
  );
}
