import type { V1ValidatingAdmissionPolicy, V1ValidatingAdmissionPolicyBinding } from '@kubernetes/client-node';
import { clusterKind, type Wire } from './meta.ts';

const apiVersion = 'admissionregistration.k8s.io/v1';

export type AdmissionPolicy = Wire<V1ValidatingAdmissionPolicy>;
export const AdmissionPolicies = clusterKind<AdmissionPolicy>(
  apiVersion,
  'ValidatingAdmissionPolicy',
  'validatingadmissionpolicies',
);

export type AdmissionPolicyBinding = Wire<V1ValidatingAdmissionPolicyBinding>;
export const AdmissionPolicyBindings = clusterKind<AdmissionPolicyBinding>(
  apiVersion,
  'ValidatingAdmissionPolicyBinding',
  'validatingadmissionpolicybindings',
);
