import { stringify } from 'yaml';

/** For kubectl, which reads YAML 1.1: there, a name such as `no` must be quoted. */
export function toYaml(value: unknown): string {
  return stringify(value, { compat: 'yaml-1.1', lineWidth: 0, aliasDuplicateObjects: false });
}
