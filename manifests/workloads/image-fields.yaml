# Has an overlay's `images` rewrite BERTH_IMAGE and BERTH_SCHEDULER_IMAGE too.
images:
  - { kind: Deployment, path: "spec/template/spec/containers[]/env[]/value" }
  - { kind: Job, path: "spec/template/spec/containers[]/env[]/value" }
