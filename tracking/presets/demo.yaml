# The `demo` preset.
base: small
fqtrack:
  training: {steps: 300}
  metricnet: {training: {steps: 50}}
  rollout: {frames: 600}
  evaluator: {training: {steps: 60}}
gfetrack:
  training: {steps: 500}
