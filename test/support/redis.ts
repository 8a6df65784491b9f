import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { daemonFolder, daemonUser, startDaemon } from "./daemon.ts";
import { freePort } from "./loopback.ts";
import { requireProgram } from "./programs.ts";

/** A real Redis on loopback that saves nothing. With `tls` it also needs a password, and `env` trusts its certificate. */
export async function startRedis({ tls = false } = {}) {
  const folder = daemonFolder("redis");
  const port = String(await freePort());
  const options = { ...daemonUser, cwd: folder, encoding: "utf8", stdio: "pipe" } as const;
  if (tls) {
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem";
    execFileSync("openssl", `${request} -subj /CN=localhost -addext subjectAltName=DNS:localhost`.split(" "), options);
  }
  const secured = `--port 0 --tls-port ${port} --tls-cert-file cert.pem --tls-key-file key.pem --tls-auth-clients no`;
  const listening = tls ? `${secured} --requirepass test-password` : `--port ${port}`;
  const args = ["--bind", "127.0.0.1", "--save", "", ...listening.split(" ")];
  const server = await startDaemon("redis-server", args, folder, "Ready to accept connections");
  const url = tls ? `rediss://default:test-password@localhost:${port}` : `redis://127.0.0.1:${port}`;
  const client = ["-u", url, ...(tls ? ["--cacert", "cert.pem"] : [])];
  return {
    ...server,
    env: { CONDUCTOR_REDIS_URL: url, ...(tls && { NODE_EXTRA_CA_CERTS: join(folder, "cert.pem") }) },
    command: (text: string) => execFileSync(requireProgram("redis-cli"), [...client, ...text.split(" ")], options),
  };
}
