import type { Account, SignIn } from "../recipe/schema.ts";
import type { Tab } from "./browser.ts";
import { allowedUrl } from "./request.ts";
import { settle } from "./traffic.ts";

const LEAVE_FORM_MS = 10_000;
/** A development server compiles the next page before it answers, so the wait is repeated while an answer is due. */
const MOST_WAITS = 12;

/** Signs in through the app's own form, so that its tokens and scripts work as they do for a person. */
export async function signIn(tab: Tab, form: SignIn, account: Account): Promise<void> {
  const { page, traffic } = tab;
  const field = (name: string) => {
    const inputs = ["name", "id", "type"].map((attribute) => `input[${attribute}=${JSON.stringify(name)}]:visible`);
    return page.locator(inputs.join()).first();
  };
  await page.goto(allowedUrl(tab, { method: "GET", path: form.path }).href);
  if (traffic.status >= 400) throw new Error(`The sign-in page ${form.path} answered ${traffic.status}.`);
  await settle(page, traffic);
  const formPath = new URL(page.url()).pathname;
  await field(form.usernameField).fill(account.username);
  const password = field(form.passwordField);
  await password.fill(account.password);
  const unanswered = () => [...traffic.pending, ...traffic.overdue];
  const earlier = new Set(unanswered());
  const isAnswerDue = () => unanswered().some((request) => !earlier.has(request));
  await password.press("Enter");
  await settle(page, traffic);

  const refusal = new Error(`Signing in as ${account.username} at ${form.path} did not get past the form.`);
  if (traffic.status >= 400 && (await password.isVisible())) throw refusal;
  const leavesForm = () =>
    password.waitFor({ state: "hidden", timeout: LEAVE_FORM_MS }).then(
      () => true,
      () => false,
    );
  for (let waits = 1; !(await leavesForm()); waits++) {
    if (!isAnswerDue()) throw refusal;
    if (waits === MOST_WAITS) throw new Error(`${refusal.message} The app gave no answer in two minutes.`);
  }
  await settle(page, traffic);
  // An error page has no form either.
  if (traffic.status >= 500 || (traffic.status >= 400 && new URL(page.url()).pathname === formPath)) throw refusal;
}

export const isAboutSigningIn = (path: string): boolean =>
  /log.?in|sign.?(in|up)|register|password|session|auth|join/i.test(path);

export const asksForPassword = ({ page }: Tab): Promise<boolean> =>
  page.locator("input[type=password]").first().isVisible();

/** Whether the page asks for a password although its path is not about signing in. */
export async function showsLoginWall(tab: Tab): Promise<boolean> {
  return !isAboutSigningIn(new URL(tab.page.url()).pathname) && asksForPassword(tab);
}
