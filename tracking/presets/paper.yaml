# The `paper` preset, as changes to the defaults. docs/models.md lists where it departs from the papers.
store: {context: 13.0, target_pixels: 106}

fqtrack:
  model:
    backbone: inception_v3.tv_in1k
    fine_tune: true
    search_size: 289
    memory_size: 289
    memory_context: 4.0
    width: 512
    anchor: false
    ema_groups: 32
    head: {kind: towers, width: 256, depth: 7}
  sampling:
    recipe: paper
    datasets: {lasot: 0.3, got10k: 0.2, imagenet-vid: 0.2, imagenet-det: 0.08, coco: 0.07}
    memory_frames: 3
    max_gap: 50
    negatives: 0.33
    shift: 0.2
    scale: 1.3
    # This recipe has none of the rest.
    stretch: 1.0
    rotation: 0.0
    rotated: 0.0
    colour: 0.0
    grey: 0.0
    blur: 0.0
    memory_noise: 0.0
    memory_faults: 0.0
  training:
    steps: 93750 # 20 epochs of 300,000 samples.
    batch: 64
    micro_batch: 8
    optimiser: sgd
    rate: 0.08
    first_rate: 0.01
    last_rate: 1.0e-6
    warmup: 0.05
    cosine_from: 0.05
    unfreeze_at: 0.5
    weight_decay: 1.0e-4
    decay_biases: true
    max_gradient: null
  inference: {window: 0.21, penalty_k: 0.04, size_rate: 0.95, lost_below: 0.0}
  metricnet:
    model: {backbone: resnet50.tv_in1k, fine_tune: true, patch_size: 107, width: 1024}
    datasets: {lasot: 1.0}
    training:
      steps: 140000
      batch: 8
      optimiser: nesterov
      rate: 1.0e-3 # The identity head's. The embedding's is slow_rate of it.
      warmup: 0.0
      drop_every: 0.5
      weight_decay: 5.0e-4
      decay_biases: true
      max_gradient: null
  rollout: {recipe: paper, frames: 1000000, length: 100000}
  evaluator:
    recipe: paper
    bad_overlap: 0.0
    training:
      steps: 100000
      batch: 32 # Pairs.
      optimiser: sgd
      rate: 1.0e-3
      warmup: 0.0
      drop_every: 0.5
      weight_decay: 0.0
      max_gradient: null

gfetrack:
  model:
    backbone: resnet50.tv_in1k
    fine_tune: true
    search_size: 256
    template_size: 128
    width: 256
    heads: 8
    layers: 4
    hidden: 2048
    dropout: 0.1
    matched_start: false
    head: {kind: mlp, width: 256, depth: 3}
  sampling:
    recipe: paper
    datasets: {coco: 1.0, trackingnet: 1.0, lasot: 1.0, got10k: 1.0}
    negatives: 0.0
    shift: 0.0 # This recipe jitters the box instead.
    scale: 1.0
    stretch: 1.0
    rotation: 10.0
    rotated: 0.2
    colour: 0.2
    saturation: 0.2
    grey: 0.05
    blur: 0.0
  training:
    steps: 1000000 # 1000 epochs of 1000 steps.
    batch: 64
    micro_batch: 16
    rate: 1.0e-4
    warmup: 0.0
    drop_every: 0.6
    weight_decay: 1.0e-4
    decay_biases: true
    max_gradient: null
  inference: {window: 0.49, penalty_k: 0.0, size_rate: null, lost_below: 0.0}
