/** Whether two git addresses name one repository, in ssh, scp or https spelling. Logins and ports are ignored. */
export function isSameRepository(one: string, other: string): boolean {
  return identify(one) === identify(other);
}

function identify(address: string): string {
  const bare = address.replace(/^file:\/\//, "").replace(/\/*(\.git)?\/*$/, "");
  const [, host, path] =
    /^[a-z+]+:\/\/(?:[^/]*@)?(\[[^\]]+\]|[^/:]+)(?::\d*)?\/+(.*)$/i.exec(bare) ??
    /^(?:[^/@]*@)?([^/:]+):\/*(.*)$/.exec(bare) ??
    [];
  return host === undefined ? bare : `${host.toLowerCase()}:${path}`;
}
