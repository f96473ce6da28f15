/**
 * This code's release. Foundry keeps the manifest that it read when it started, so after an update
 * the manifest's version can be that of other code.
 */
export const VERSION = "0.2.0";

/**
 * Which of the two is older, if they differ.
 * @param {string} service Its version.
 * @returns {"module" | "service" | null}
 */
export function older(service, module = VERSION) {
  const order = module.localeCompare(service, "en", { numeric: true });
  if (!order) return null;
  return order < 0 ? "module" : "service";
}

/**
 * The version in a JSON file, as it is now, if that can be read.
 * @param {string} url
 * @returns {Promise<string | undefined>}
 */
export const versionAt = (url) =>
  fetch(url, { cache: "no-store" })
    .then((response) => response.json())
    .then(({ version }) => version)
    .catch(() => {});

/**
 * Even a service that will not talk to this module says that much.
 * @param {string} address
 */
export const serviceVersion = (address) => versionAt(`${address}healthz`);
