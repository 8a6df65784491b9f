// What stands in for content that is missing, late or broken.
import { Component, type ReactNode } from "react";
import { ApiError } from "../api/client.ts";

export function Empty({ title, level = 2, children }: { title: string; level?: 1 | 2; children?: ReactNode }) {
  const Heading = `h${level}` as const;
  return (
    <div className="empty">
      <Heading>{title}</Heading>
      <p>{children}</p>
    </div>
  );
}

export function Failure({ error }: { error?: Error }) {
  return (
    error && (
      <p className="notice bad" role="alert">
        {error.message}
      </p>
    )
  );
}

export function Pending({ error }: { error?: Error }) {
  const retrying = error instanceof ApiError && error.mayPass;
  if (error && !retrying) return <Failure error={error} />;
  return (
    <p className="pending" role="status">
      {retrying ? `${error.message} Trying again…` : "Loading…"}
    </p>
  );
}

export class Boundary extends Component<{ children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  override render() {
    if (!this.state.failed) return this.props.children;
    return (
      <Empty title="This view could not be shown" level={1}>
        Your runs are not affected. <a href={location.pathname}>Reload it</a>, or <a href="/">see all runs</a>.
      </Empty>
    );
  }
}
