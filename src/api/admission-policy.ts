import type { V1ValidatingAdmissionPolicy, V1ValidatingAdmissionPolicyBinding } from '@kubernetes/client-node';
import type { Kind, Wire } from './meta.ts';

const apiVersion = 'admissionregistration.k8s.io/v1';

export type AdmissionPolicy = Wire<V1ValidatingAdmissionPolicy>;
export const AdmissionPolicies: Kind<AdmissionPolicy> = {
  apiVersion,
  kind: 'ValidatingAdmissionPolicy',
  plural: 'validatingadmissionpolicies',
  namespaced: false,
};

export type AdmissionPolicyBinding = Wire<V1ValidatingAdmissionPolicyBinding>;
export const AdmissionPolicyBindings: Kind<AdmissionPolicyBinding> = {
  apiVersion,
  kind: 'ValidatingAdmissionPolicyBinding',
  plural: 'validatingadmissionpolicybindings',
  namespaced: false,
};
