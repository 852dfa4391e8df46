import { Link } from "@tanstack/react-router";
import { Signpost } from "lucide-react";
import { buttonStyle } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { PageHeader } from "@/components/ui/page-header";
import { Empty } from "@/components/ui/states";

export function NotFound() {
  return (
    <>
      <PageHeader title="Page not found" />
      <Card>
        <Empty
          title="Nothing is at this address"
          icon={Signpost}
          action={
            <Link to="/" className={buttonStyle("primary")}>
              Go to the Arena
            </Link>
          }
        >
          Check the link, or start again from the Arena.
        </Empty>
      </Card>
    </>
  );
}
