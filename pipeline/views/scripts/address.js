// The address mirrors what the page shows, so that Back and links work. The page itself never depends on it.

/** @type {() => URLSearchParams} */
export const readAddress = () => new URLSearchParams(location.hash.slice(1));

/**
 * @param {Record<string, string | number | undefined>} values Empty ones are left out.
 * @param {boolean} isAStep If it is true, Back undoes the change.
 */
export function writeAddress(values, isAStep) {
  const given = Object.entries(values).filter(([, value]) => value);
  const hash = String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
  if (hash === location.hash.slice(1)) return;
  try {
    if (isAStep) history.pushState(null, "", `#${hash}`);
    else history.replaceState(null, "", `#${hash}`);
  } catch {
    // A notebook's frame has no address of its own, and Safari allows only 100 changes in quick succession.
  }
}
