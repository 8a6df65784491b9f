import { useState } from "react";
import { request } from "./api/client.ts";
import { useAction } from "./api/hooks.ts";
import { session } from "./api/session.ts";
import { Form } from "./ui/forms.tsx";
import { useTitle } from "./ui/hooks.ts";
import { Failure } from "./ui/states.tsx";

export function SignIn() {
  const [key, setKey] = useState("");
  const [remember, setRemember] = useState(false);
  const tokenFile = session.tokenFile();
  const signIn = useAction(async () => {
    if (!/^[!-~]+$/.test(key.trim()))
      throw new Error(`That is not ${tokenFile ? "a token" : "an API key"}. Paste it as it was printed.`);
    await request("/server", { headers: { authorization: `Bearer ${key.trim()}` } });
    session.signIn(key.trim(), remember);
  });
  useTitle("Sign in");
  return (
    <Form className="sign-in stack" onSubmit={signIn.run}>
      <h1>Sign in</h1>
      {tokenFile ? (
        <p className="muted">
          This server answers only the account that started it. If that is you, open the address that it printed, or
          paste the token from <code>{tokenFile}</code> in Conductor's data folder.
        </p>
      ) : (
        <p className="muted">
          This server needs an API key. Whoever runs it makes one with <code>conductor keys create NAME</code>.
        </p>
      )}
      <label className="field">
        {tokenFile ? "Token" : "API key"}
        <input type="password" required value={key} onChange={(event) => setKey(event.target.value)} />
      </label>
      {!tokenFile && (
        <label className="check">
          <input type="checkbox" checked={remember} onChange={(event) => setRemember(event.target.checked)} />
          Stay signed in on this device
        </label>
      )}
      <Failure error={signIn.error} />
      <button type="submit" className="primary" disabled={signIn.busy}>
        Sign in
      </button>
    </Form>
  );
}
