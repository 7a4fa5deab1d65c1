# Names the MLflow experiment, and prefixes the registered models.
project: trackpipe
seed: 0
# Which to train.
trackers: [fqtrack, gfetrack]
# Written by `trackpipe data add`. Training samples each in proportion to its weight.
datasets: {}
store:
  context: 11.0 # Side of the window that is kept around each box, in target sizes.
  target_pixels: 48 # A larger target is scaled down to this size.
  quality: 90 # JPEG quality.
split:
  val: 0.15 # Share of each training dataset that is held out for validation.
  gate: 0.1 # Share of your own clips that is set aside to compare versions on. No stage reads it.
fqtrack:
  model:
    backbone: resnet18.tv_in1k # A timm model. It stays frozen.
    search_size: 128 # Pixels.
    search_context: 4.0 # The search crop's side, in target sizes.
    head:
      width: 64
      depth: 3
    memory_size: 64
    memory_context: 2.0
    width: 96
    ema_groups: 6 # Groups of channels in the multi-scale attention on memory frames.
  sampling:
    max_gap: 100 # Frames between the frames of one sample, at most.
    negatives: 0.1 # Share of samples whose search crop shows another object.
    shift: 0.22 # How far the target may be from the search crop's middle, as a share of its side.
    scale: 1.35 # Largest zoom of the search crop, in or out.
    stretch: 1.15 # Largest stretch of one axis; the other shrinks as much.
    rotation: 12.0 # Degrees.
    colour: 0.3 # Largest change of brightness and contrast.
    grey: 0.15 # Share of samples.
    blur: 0.2 # Share of crops.
    memory_frames: 2
    memory_noise: 0.2 # Error in the boxes of all memory frames but the first, as a share of their size.
    memory_faults: 0.2 # Share of samples in which those frames have lost the target.
  training:
    steps: 4000
    batch: 8 # Samples in a step.
    rate: 0.002 # AdamW's peak learning rate, reached after the warm-up and lowered on a cosine.
    warmup: 0.05 # Share of the steps.
    weight_decay: 0.05
    mixed_precision: true # Train in bfloat16 where the hardware has it.
  inference:
    window: 0.3 # Weight of the Hann window, which favours small moves.
    penalty_k: 0.08 # Penalty on changes of size and shape.
    size_rate: 0.4 # How fast the size follows the prediction.
    lost_below: 0.1 # A frame with a lower score is flagged as lost, and its box stays where it was.
    memory_frames: 7 # The first frame, the previous one, and the rest from the pool of accepted frames.
    pool_limit: 256 # A fuller pool is thinned evenly.
    prev_frame: always # Use the previous frame always, or the newest accepted one in its place.
    quality_gate: true # Without it every frame is accepted, and MetricNet and the evaluator are not trained.
  metricnet:
    model:
      backbone: resnet18.tv_in1k
      patch_size: 48
      width: 128
    training:
      steps: 500
      batch: 16 # Samples in a step.
      rate: 0.001 # AdamW's peak learning rate, reached after the warm-up and lowered on a cosine.
      warmup: 0.05 # Share of the steps.
      weight_decay: 0.05
      mixed_precision: true # Train in bfloat16 where the hardware has it.
  rollout:
    frames: 5000 # Budget of tracked frames on the training videos; validation gets a third as many.
    length: 150 # Frames in one rollout, at most.
    throw_every: 50 # Trackers rarely fail on their training videos, so this often the box is thrown off the target.
  evaluator:
    model:
      width: 64
    bad_overlap: 0.2 # A frame is bad up to this IoU with the truth, and good above 0.5.
    training:
      steps: 150
      batch: 32 # Samples in a step.
      rate: 0.002 # AdamW's peak learning rate, reached after the warm-up and lowered on a cosine.
      warmup: 0.05 # Share of the steps.
      weight_decay: 0.05
      mixed_precision: false # Train in bfloat16 where the hardware has it.
gfetrack:
  model:
    backbone: resnet18.tv_in1k # A timm model. It stays frozen.
    search_size: 128 # Pixels.
    search_context: 4.0 # The search crop's side, in target sizes.
    head:
      width: 64
      depth: 3
    template_size: 64
    template_context: 2.0
    width: 64
    heads: 2
    layers: 1 # Fusion layers, before the last cross-attention.
    hidden: 128 # Width of the feed-forward networks.
    fsa_features: 8 # Random features of the fast self-attention.
    eca_mode: position # What cross-attention boosts: the most attended positions, or large output values (elementwise).
    eca_threshold: 0.7
    eca_rate: 1.3
  sampling:
    max_gap: 100 # Frames between the frames of one sample, at most.
    negatives: 0.1 # Share of samples whose search crop shows another object.
    shift: 0.22 # How far the target may be from the search crop's middle, as a share of its side.
    scale: 1.35 # Largest zoom of the search crop, in or out.
    stretch: 1.15 # Largest stretch of one axis; the other shrinks as much.
    rotation: 12.0 # Degrees.
    colour: 0.3 # Largest change of brightness and contrast.
    grey: 0.15 # Share of samples.
    blur: 0.2 # Share of crops.
  training:
    steps: 4500
    batch: 8 # Samples in a step.
    rate: 0.002 # AdamW's peak learning rate, reached after the warm-up and lowered on a cosine.
    warmup: 0.05 # Share of the steps.
    weight_decay: 0.05
    mixed_precision: true # Train in bfloat16 where the hardware has it.
  inference:
    window: 0.3 # Weight of the Hann window, which favours small moves.
    penalty_k: 0.08 # Penalty on changes of size and shape.
    size_rate: 0.4 # How fast the size follows the prediction.
    lost_below: 0.1 # A frame with a lower score is flagged as lost, and its box stays where it was.
