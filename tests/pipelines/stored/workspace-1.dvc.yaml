# The pipeline. `trackpipe run` and `dvc repro` both follow this file.
vars:
  - pins.yaml
  - workspace_format: 1
    # trackpipe links itself into .trackpipe/bin, so that its environment needn't be active.
    stage: PATH=".trackpipe/bin:$PATH" trackpipe stage

stages:
  ingest:
    foreach: ${datasets}
    do:
      cmd: ${stage} ingest@${key}
      params:
        - datasets.${key}.layout
        - datasets.${key}.split
        - datasets.${key}.role
        - store
        - pins.yaml:
            - code.ingest
            - sources.${key}
      outs:
        - data/manifests/${key}.json:
            persist: true

  split:
    cmd: ${stage} split
    deps:
      - data/manifests
    params:
      - datasets
      - split
      - pins.yaml:
          - code.split
    outs:
      - data/splits/train.json
      - data/splits/val.json
      - data/splits/gate.json
      - data/splits/test.json

  train:
    foreach: ${trackers}
    do:
      cmd: ${stage} train@${item}
      deps:
        - data/splits/train.json
        - data/splits/val.json
      params:
        - seed
        - ${item}.model
        - ${item}.sampling
        - ${item}.training
        - pins.yaml:
            - code.train.${item}
      outs:
        - models/${item}/tracker.safetensors
      plots:
        - curves/${item}/tracker.csv: {x: step, y: loss}

  train_metricnet:
    foreach: ${gated}
    do:
      cmd: ${stage} train_metricnet@${item}
      deps:
        - data/splits/train.json
        - data/splits/val.json
      params:
        - seed
        - ${item}.metricnet
        - pins.yaml:
            - code.train_metricnet
      outs:
        - models/${item}/metricnet.safetensors
      plots:
        - curves/${item}/metricnet.csv: {x: step, y: loss}

  rollout:
    foreach: ${gated}
    do:
      cmd: ${stage} rollout@${item}
      deps:
        - data/splits/train.json
        - data/splits/val.json
        - models/${item}/tracker.safetensors
        - models/${item}/metricnet.safetensors
      params:
        - seed
        - ${item}.model
        - ${item}.sampling.datasets
        - ${item}.inference
        - ${item}.metricnet.model
        - ${item}.rollout
        - pins.yaml:
            - code.rollout
      outs:
        - rollouts/${item}

  train_evaluator:
    foreach: ${gated}
    do:
      cmd: ${stage} train_evaluator@${item}
      deps:
        - rollouts/${item}
      params:
        - seed
        - ${item}.evaluator
        - pins.yaml:
            - code.train_evaluator
      outs:
        - models/${item}/evaluator.safetensors
      plots:
        - curves/${item}/evaluator.csv: {x: step, y: loss}

  bundle:
    foreach: ${trackers}
    do:
      cmd: ${stage} bundle@${item}
      deps:
        - models/${item}
      params:
        - ${item}
        - pins.yaml:
            - code.bundle.${item}
      outs:
        - bundles/${item}

  evaluate:
    foreach: ${trackers}
    do:
      cmd: ${stage} evaluate@${item}
      deps:
        - bundles/${item}
        - data/splits/val.json
        - data/splits/test.json
      params:
        - pins.yaml:
            - code.evaluate.${item}
      outs:
        - results/${item}
      metrics:
        - metrics/${item}.json:
            cache: false
      plots:
        - plots/${item}: {x: overlap, y: success}

  report:
    cmd: ${stage} report
    deps:
      - curves
      - results
      - data/splits/val.json
      - data/splits/test.json
    params:
      - project
      - trackers
      - pins.yaml:
          - gated
          - code.report
    outs:
      - report
