import { CONFIRM_DELETION } from '../../api/deletion.ts';
import { groupOf, type Kind, type KubeObject } from '../../api/meta.ts';

/** The end of each refusal to delete. The kind has its group, since Cluster API has `clusters` too. */
export function onPurpose(kind: Kind, { metadata: { namespace, name, uid } }: KubeObject): string {
  const object = `${namespace ? `-n ${namespace} ` : ''}${kind.plural}.${groupOf(kind)} ${name}`;
  return `To delete it on purpose, first run: kubectl annotate --overwrite ${object} ${CONFIRM_DELETION}=${uid}`;
}
