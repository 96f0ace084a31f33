// The consent step of Supabase's OAuth server. The address keeps authorization_id throughout, since
// signing in never leaves the page.

/** @typedef {{auth: string, anonKey: string}} Settings */
/** @typedef {{access_token: string, refresh_token?: string, expires_at?: number, expires_in?: number}} Session */
/**
 * @typedef {object} Authorization
 * @property {string} [redirect_url] Alone, when the user has agreed before.
 * @property {string} [redirect_uri]
 * @property {string} [scope]
 * @property {{name?: string}} [client]
 * @property {{email?: string}} [user]
 */

const START_AGAIN = "Go back to the application and connect again.";
const SCRIPT_SCHEMES = ["javascript:", "data:", "blob:", "vbscript:"];
/** @type {Map<string, string>} */
const SCOPE_WORDS = new Map([
  ["email", "your email address"],
  ["openid", "your user id"],
  ["profile", "your name and picture"],
  ["phone", "your phone number"],
]);

const authorizationId = new URLSearchParams(location.search).get("authorization_id") ?? "";
const authorizationPath = `/oauth/authorizations/${authorizationId}`;
/** @type {Settings} */
let settings;
let accessToken = "";

class AuthError extends Error {
  /**
   * @param {number} status 0 when there was no answer.
   * @param {{error_code?: string, msg?: string}} body
   */
  constructor(status, body) {
    super(body.msg ?? "The sign-in service cannot be reached. Try again in a moment.");
    this.status = status;
    this.code = body.error_code;
  }
}

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const input = (id) => /** @type {HTMLInputElement} */ (element(id));
/** @param {unknown} error */
const statusOf = (error) => (error instanceof AuthError ? error.status : 0);
/** @param {unknown} error */
const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Shows one of the page's cards.
 * @param {string} id
 * @param {string} [problem]
 */
function show(id, problem = "") {
  for (const card of document.querySelectorAll("main > *")) {
    card.toggleAttribute("hidden", card.id !== id);
  }
  const alert = element(id).querySelector("[role=alert]");
  alert?.toggleAttribute("hidden", problem === "");
  alert?.replaceChildren(problem);
  element(id).querySelector("h1")?.focus();
}

/**
 * @param {string} path
 * @param {object} [body] Makes it a POST.
 */
async function ask(path, body) {
  const headers = new Headers({ apikey: settings.anonKey });
  if (accessToken) headers.set("Authorization", `Bearer ${accessToken}`);
  if (body) headers.set("Content-Type", "application/json");
  const response = await fetch(settings.auth + path, {
    method: body ? "POST" : "GET",
    headers,
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(20_000),
  }).catch(() => null);
  const answer = (await response?.json().catch(() => null)) ?? {};
  if (!response?.ok) throw new AuthError(response?.status ?? 0, answer);
  return answer;
}

/** The Web App's login, where supabase-js keeps it; or "" on another origin or when signed out. */
async function borrowLogin() {
  const key = `sb-${new URL(settings.auth).hostname.split(".")[0]}-auth-token`;
  try {
    /** @type {Session} */
    let session = JSON.parse(localStorage.getItem(key) ?? "{}");
    const now = Math.floor(Date.now() / 1000);
    if (session.refresh_token && (session.expires_at ?? Infinity) < now + 60) {
      const { refresh_token } = session;
      session = await ask("/token?grant_type=refresh_token", { refresh_token });
      // A refresh token works once, so the Web App needs the new one.
      const expires_at = now + (session.expires_in ?? 0);
      localStorage.setItem(key, JSON.stringify({ expires_at, ...session }));
    }
    return session.access_token ?? "";
  } catch {
    return "";
  }
}

/** @param {string} address Desktop applications have schemes of their own, so most are allowed. */
function leaveFor(address) {
  if (SCRIPT_SCHEMES.includes(new URL(address).protocol)) {
    show("failed", "The application gave an unsafe address to return to, so it was not opened.");
    return;
  }
  show("done");
  location.replace(address);
}

/**
 * @param {unknown} error
 * @param {string} card Where a passing fault is shown.
 */
function explain(error, card) {
  const status = statusOf(error);
  if (status === 401 || status === 403) {
    accessToken = "";
    show("sign-in", card === "decide" ? "Your session has ended. Sign in again." : "");
  } else if (status === 404) {
    show("failed", `The request has expired, or belongs to another account. ${START_AGAIN}`);
  } else if (status === 400) {
    show("failed", `The request has been answered already, or is not valid. ${START_AGAIN}`);
  } else {
    show(card, messageOf(error));
  }
}

/** @param {Authorization} authorization */
function showRequest({ client, user, scope, redirect_uri }) {
  const scopes = (scope ?? "").split(" ").filter(Boolean);
  const words = scopes.map((name) => SCOPE_WORDS.get(name) ?? name);
  const back = redirect_uri ? new URL(redirect_uri) : null;
  element("client").textContent = client?.name || "an unnamed application";
  element("user").textContent = user?.email ?? "";
  element("scopes").textContent = words.length
    ? `Also ${new Intl.ListFormat("en").format(words)}.`
    : "";
  element("destination").textContent = back ? `${back.protocol}//${back.host}` : "it";
  show("decide");
}

async function openRequest() {
  try {
    /** @type {Authorization} */
    const authorization = await ask(authorizationPath);
    if (authorization.redirect_url) leaveFor(authorization.redirect_url);
    else showRequest(authorization);
  } catch (error) {
    explain(error, "failed");
  }
}

async function signIn() {
  const login = { email: input("email").value, password: input("password").value };
  input("password").value = "";
  try {
    accessToken = (await ask("/token?grant_type=password", login)).access_token;
  } catch (error) {
    const wrong = error instanceof AuthError && error.code === "invalid_credentials";
    show("sign-in", wrong ? "The email or the password is wrong." : messageOf(error));
    input("password").focus();
    return;
  }
  await openRequest();
}

/** @param {"approve" | "deny"} action */
async function decide(action) {
  try {
    leaveFor((await ask(`${authorizationPath}/consent`, { action })).redirect_url);
  } catch (error) {
    explain(error, "decide");
  }
}

/**
 * Returns a listener that keeps the buttons off while `work` runs, so that nothing is sent twice.
 * @param {() => Promise<void>} work
 * @returns {(event: Event) => Promise<void>}
 */
const once = (work) => async (event) => {
  event.preventDefault();
  const buttons = document.querySelectorAll("button");
  for (const button of buttons) button.disabled = true;
  await work();
  for (const button of buttons) button.disabled = false;
};

async function start() {
  if (!/^[\w-]{1,200}$/.test(authorizationId)) {
    show("failed", `The address has no valid authorization_id. ${START_AGAIN}`);
    return;
  }
  settings = await (await fetch("/oauth/consent/settings.json")).json();
  accessToken = await borrowLogin();
  if (accessToken) await openRequest();
  else show("sign-in");
}

element("sign-in").addEventListener("submit", once(signIn));
for (const action of /** @type {const} */ (["approve", "deny"])) {
  element(action).addEventListener(
    "click",
    once(() => decide(action)),
  );
}
start().catch(() => show("failed", "The page did not load in full. Reload it to try again."));
