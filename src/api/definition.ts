import { z } from 'zod';
import type { Kind, KubeObject } from './meta.ts';

interface Column {
  name: string;
  jsonPath: string;
  type?: 'string' | 'integer' | 'boolean' | 'date';
  /** Shown only by `kubectl get -o wide`. */
  wide?: boolean;
}

/** What a whole object may hold, metadata included. Limits on single fields multiply when lists nest; these do not. */
export interface ObjectLimits {
  values: number;
  /** In keys and texts. */
  characters: number;
}

/** For the kinds that tenants write. */
export const TENANTS_OBJECT: ObjectLimits = { values: 10_000, characters: 500_000 };

/** A kind whose CRD Berth ships. Its schemas are the one source of its type, its CRD and its input checks. */
export interface Definition<T extends KubeObject = KubeObject> extends Kind<T> {
  description: string;
  /** The cluster that serves it. `platform` unless stated. */
  cluster?: 'platform' | 'onboarding';
  shortNames?: string[];
  columns: Column[];
  selectableFields?: string[];
  limits?: ObjectLimits;
  spec: z.ZodType;
  status?: z.ZodType;
}

export interface Resource<Spec extends z.ZodType, Status extends z.ZodType = z.ZodNever> extends KubeObject {
  spec: z.output<Spec>;
  status?: z.output<Status>;
}

const SUBDOMAIN = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;

export const objectName = z
  .string()
  .max(253, { abort: true })
  .regex(SUBDOMAIN, 'must be lower-case letters, digits, "-" and ".", starting and ending with a letter or digit');

export const namespaceName = z
  .string()
  .max(63, { abort: true })
  .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/, 'must be lower-case letters, digits and "-", with no "-" at either end');

export const localRef = z.object({ name: z.string().min(1).max(253).describe('Name of the object.') });

export const namespacedRef = z.object({
  name: objectName.describe('Name of the object.'),
  namespace: namespaceName.describe('Namespace of the object.'),
});
export type NamespacedRef = z.output<typeof namespacedRef>;

/** An object whose fields belong to someone else: the API server stores them all. */
export const freeObject = z.record(z.string(), z.unknown());
