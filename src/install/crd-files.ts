import { stringify } from 'yaml';
import { crdOf } from '../api/crd.ts';
import { DEFINITIONS } from '../api/definitions.ts';

const HEADER = '# Generated from src/api by "make generate". Do not edit.\n';

/** What each file in `manifests/crds` must hold, by path. */
export function crdFiles(): Map<string, string> {
  return new Map(
    DEFINITIONS.map(crdOf).map((crd) => [
      `manifests/crds/${crd.metadata.name}.yaml`,
      HEADER + stringify(crd, { compat: 'yaml-1.1', lineWidth: 0, aliasDuplicateObjects: false }),
    ]),
  );
}
