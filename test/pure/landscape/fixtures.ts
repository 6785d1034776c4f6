import { Annotation, CLAIM_PREFIX, Finalizer } from '../../../src/api/keys.ts';
import { refOf } from '../../../src/api/meta.ts';
import { cluster, pin, request } from '../../support/objects.ts';

export const terminating = { deletionTimestamp: '2026-01-01T00:00:00Z' };

/** A cluster of class `c`, with the claims of the named requests in `default`. */
export const claimed = (name, spec, tenants = [], metadata = {}) =>
  cluster(
    name,
    { class: 'c', ...spec },
    { finalizers: tenants.map((tenant) => `${CLAIM_PREFIX}uid-default-${tenant}`), ...metadata },
  );

export const ready = (object) => ({ ...object, status: { phase: 'Ready' } });

export const pinned = (name, purpose, target, spec = {}, metadata = {}) =>
  request(name, purpose, { ...pin(target), ...spec }, { finalizers: [Finalizer.request], ...metadata });

export const answered = (name, purpose, target, spec = {}, metadata = {}) =>
  pinned(name, purpose, target, spec, { annotations: { [Annotation.answer]: `default/${target}` }, ...metadata });

export const granted = (name, purpose, target, spec = {}, metadata = {}) => ({
  ...answered(name, purpose, target, spec, metadata),
  status: { phase: 'Granted', cluster: refOf(`default/${target}`) },
});
