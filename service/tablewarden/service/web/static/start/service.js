/** The start page's requests. Its key is in storage, which no other site or port can read. */

const KEY = "tablewarden.start";

/** The service answered, and said no. */
export class Refused extends Error {
  /**
   * @param {string} problem
   * @param {number} status
   */
  constructor(problem, status) {
    super(problem);
    this.isSignedOut = status === 401;
  }
}

/**
 * @param {string} name
 * @param {Record<string, string>} [form] With one, the request is a POST.
 */
export async function ask(name, form) {
  const response = await fetch(`start/${name}`, {
    headers: { Authorization: `Bearer ${localStorage.getItem(KEY)}` },
    ...(form && { method: "POST", body: new URLSearchParams(form) }),
  });
  const reply = await response.json().catch(() => null);
  if (response.ok) return reply;
  const problem = reply?.problem ?? "Tablewarden hit a fault. Its log has details.";
  // `serve` has no start page, and may have taken the place of `start`.
  throw response.status === 404 && !reply ? new Error(problem) : new Refused(problem, response.status);
}

/**
 * A used link leaves a browser that is signed in as it was.
 * @param {string} ticket
 */
export async function signIn(ticket) {
  const reply = await ask("enter", { ticket }).catch(() => null);
  if (reply) localStorage.setItem(KEY, reply.key);
}
