import { ownRules } from '../policy/own-rules.ts';
import { capacity } from './capacity.ts';
import { classAllowed } from './class-allowed.ts';
import { classHasProvider } from './class-has-provider.ts';
import { classUnique } from './class-unique.ts';
import { clusterInUse } from './cluster-in-use.ts';
import { immutable } from './immutable.ts';
import { knownPurpose } from './known-purpose.ts';
import { namespaceAllowed } from './namespace-allowed.ts';
import { networksApart } from './networks-apart.ts';
import { providerInUse } from './provider-in-use.ts';
import { purposeInUse } from './purpose-in-use.ts';
import { purposeLimit } from './purpose-limit.ts';
import { purposeSharing } from './purpose-sharing.ts';
import type { Rule } from './rule.ts';
import { tenancy } from './tenancy.ts';
import { versionSkew } from './version-skew.ts';

/** In the order in which a refusal lists them. `request-fits` is the search in `placement/`, which asks all of these. */
export const RULES: readonly Rule[] = [
  immutable,
  knownPurpose,
  namespaceAllowed,
  classHasProvider,
  classUnique,
  classAllowed,
  networksApart,
  versionSkew,
  purposeSharing,
  purposeLimit,
  tenancy,
  capacity,
  providerInUse,
  purposeInUse,
  clusterInUse,
  ownRules,
];
