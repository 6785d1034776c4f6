import { dump } from 'js-yaml';

/** For kubectl, which reads YAML 1.1: there, a name such as `no` must be quoted. */
export function toYaml(value: unknown): string {
  return dump(value, { lineWidth: -1, noRefs: true, quotingType: '"' });
}
