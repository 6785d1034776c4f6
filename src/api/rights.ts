import { z } from 'zod';

const texts = z.array(z.string());

const policyRule = z.object({
  apiGroups: texts.optional().describe('API groups; "" is the core group.'),
  resources: texts.optional().describe('Resources, in the plural.'),
  resourceNames: texts.optional().describe('Names of single objects. Empty is all.'),
  nonResourceURLs: texts.optional().describe('Paths such as /healthz.'),
  verbs: texts.describe('Verbs such as get and list, or "*".'),
});
export type PolicyRule = z.output<typeof policyRule>;

const permission = z.object({
  name: z.string().optional().describe('Name of the role to create. Default: a derived one.'),
  namespace: z.string().optional().describe('Namespace of the Role. Empty makes a ClusterRole.'),
  rules: z.array(policyRule).describe('What the role allows.'),
  disableAutomaticNamespaceCreation: z.boolean().optional().describe('Do not create the namespace if it is missing.'),
});
export type Permission = z.output<typeof permission>;

const roleRef = z
  .object({
    kind: z.enum(['Role', 'ClusterRole']).describe('The kind of an existing role.'),
    name: z.string().min(1).describe('Its name.'),
    namespace: z.string().optional().describe('Its namespace, for a Role.'),
  })
  .refine((ref) => ref.kind !== 'Role' || Boolean(ref.namespace), 'a Role needs its namespace');
export type RoleRef = z.output<typeof roleRef>;

export const tokenAccess = z.object({
  permissions: z.array(permission).optional().describe('Roles to create and bind.'),
  roleRefs: z.array(roleRef).optional().describe('Existing roles to bind.'),
});
export type TokenAccess = z.output<typeof tokenAccess>;

const subject = z.object({
  kind: z.string().describe('User, Group or ServiceAccount.'),
  name: z.string().describe("Its name. A user or group gets the issuer's prefix."),
  namespace: z.string().optional().describe('Its namespace, for a ServiceAccount.'),
  apiGroup: z.string().optional().describe('Its API group. Default: the one of its kind.'),
});
export type Subject = z.output<typeof subject>;

export const roleBinding = z.object({
  subjects: z.array(subject).describe('Who is bound.'),
  roleRefs: z.array(roleRef).describe('The roles that they get.'),
});

export const oidcIssuer = z.object({
  name: z
    .string()
    .min(1)
    .refine((name) => name !== 'system', '"system" is reserved')
    .describe('A name for the issuer, and the default prefix of its users and groups.'),
  issuer: z.string().min(1).describe('Its URL.'),
  clientID: z.string().min(1).describe('The audience of its tokens.'),
  usernameClaim: z.string().default('sub').describe('The claim that holds the user name.'),
  usernamePrefix: z.string().optional().describe('Put before user names. Default: the name and ":". Empty is none.'),
  groupsClaim: z.string().default('groups').describe('The claim that holds the groups.'),
  groupsPrefix: z.string().optional().describe('Put before groups. Default: the name and ":". Empty is none.'),
  extraScopes: texts.optional().describe('Further scopes to ask for at login.'),
});
export type OidcIssuer = z.output<typeof oidcIssuer>;

export const oidcProvider = oidcIssuer.extend({ roleBindings: z.array(roleBinding).describe('Who gets which roles.') });

export const oidcAccess = oidcProvider.extend({
  roles: z.array(permission).optional().describe('Roles to create, for the bindings to refer to.'),
  certificateAuthority: z
    .string()
    .max(65_536)
    .optional()
    .describe("The CA of the issuer's certificate, in PEM. Default: the system's."),
});
export type OidcAccess = z.output<typeof oidcAccess>;

/** What comes before the names of an issuer's users and groups in a cluster. */
export function prefixesOf({ name, usernamePrefix, groupsPrefix }: OidcIssuer): { User: string; Group: string } {
  return { User: usernamePrefix ?? `${name}:`, Group: groupsPrefix ?? `${name}:` };
}

/** Everything, for Berth's own access to a cluster. */
export const FULL_RIGHTS: TokenAccess = { roleRefs: [{ kind: 'ClusterRole', name: 'cluster-admin' }] };
