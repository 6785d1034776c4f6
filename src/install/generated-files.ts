import { crdOf } from '../api/crd.ts';
import { DEFINITIONS } from '../api/definitions.ts';
import { toYaml } from '../documents/writer.ts';
import { apiReference } from './api-reference.ts';

const NOTE = 'Generated from src/api by "make generate". Do not edit.';

/** What each file that comes from the schemas must hold, by path. */
export function generatedFiles(): Map<string, string> {
  const crds = DEFINITIONS.map(crdOf).map(
    (crd) => [`manifests/crds/${crd.metadata.name}.yaml`, `# ${NOTE}\n${toYaml(crd)}`] as const,
  );
  return new Map([...crds, ['docs/api.md', `<!-- ${NOTE} -->\n${apiReference(DEFINITIONS)}`]]);
}
