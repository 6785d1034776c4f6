const KIB = 1024;

/** The largest manifests that are published, such as those of operators with many CRDs, have about 6 MiB. */
export const MAX_MANIFEST_BYTES = 16 * KIB * KIB;

/** A ConfigMap or Secret holds 1 MiB. */
export const MAX_SOURCE_BYTES = 1000 * KIB;

export function tooLarge(origin: string): Error {
  return new Error(`${origin}: larger than ${MAX_MANIFEST_BYTES / KIB / KIB} MiB. Split it into several addons.`);
}
