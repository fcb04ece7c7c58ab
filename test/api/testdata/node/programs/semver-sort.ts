namespace SemVer {
  export interface Version { core: number[]; pre?: string }
  const PATTERN = /^v?(\d+)\.(\d+)\.(\d+)(?:-([\w.]+))?$/;
  export function parse(text: string): Version {
    const m = PATTERN.exec(text)!;
    return { core: m.slice(1, 4).map(Number), pre: m[4] };
  }
  export function compare(a: Version, b: Version): number {
    return a.core.map((n, i) => n - b.core[i]).find(Boolean) ?? (a.pre && b.pre ? a.pre.localeCompare(b.pre, 'en-US', { numeric: true }) : +!a.pre - +!b.pre);
  }
}
const versions = ['1.10.0', 'v1.2.3', '2.0.0-rc.10', '2.0.0-rc.2', '1.2.3-beta'].map(SemVer.parse).sort(SemVer.compare);
console.log(versions);
console.log('latest stable', versions.findLast((v) => !v.pre)?.core.join('.'));
