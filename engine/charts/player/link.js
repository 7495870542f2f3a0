/**
 * Imports a module from its text, with those that it imports. Streamlit runs a component's script from a blob,
 * where a relative import leads nowhere, so each module gets a blob of its own.
 * @param {Record<string, string>} sources by file name
 * @param {string} entry
 */
export function link(sources, entry) {
  /** @type {Record<string, string>} */
  const addresses = {};
  /** @type {(name: string) => string} */
  const address = (name) => {
    if (!addresses[name]) {
      const text = sources[name].replace(/ from "\.\/([\w-]+\.js)";/g, (_, other) => ` from "${address(other)}";`);
      const blob = new Blob([`${text}\n//# sourceURL=player/${name}`], { type: "text/javascript" });
      addresses[name] = URL.createObjectURL(blob);
    }
    return addresses[name];
  };
  return import(address(entry));
}
