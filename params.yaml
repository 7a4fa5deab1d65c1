# Names the MLflow experiment, and prefixes the registered models.
project: trackpipe
seed: 0
# Which to train.
trackers: [fqtrack, gfetrack]
# Written by `trackpipe data add`. Training samples each in proportion to its weight.
datasets: {}
store:
  context: 13.0 # Side of the window that is kept around each box, in target sizes.
  target_pixels: 48 # A larger target is scaled down to this size.
  encoding: jpeg # Decoded windows feed training about twice as fast, and take about 10 times the space.
  quality: 90 # JPEG quality.
storage:
  place: local # Where shards are written: DVC's cache, or its default remote, as they always are on a cluster.
  cache_gb: 20.0 # The most that each node keeps of what it reads from S3.
split:
  val: 0.15 # Share of each training dataset that is held out for validation.
  gate: 0.1 # Share of your own clips that is set aside to compare versions on. No stage reads it.
compute:
  workers: {} # By training: fqtrack, gfetrack, metricnet or evaluator. One that isn't named has 1.
  cpus: {} # Each worker's, by training. By default half a node's, or its GPU's part of them, up to 8.
  device: auto # auto takes GPUs if Ray has any.
  checkpoint_seconds: 60.0
  stall_minutes: 10.0 # A training that is silent this long is restarted. Work waits as long for lost nodes.
  restarts: 3 # In a row, without a new checkpoint.
gate:
  promote: true # Make a new version the champion if it is better. Otherwise the gate only gives its opinion.
  min_speed: 0.8 # The least share of the champion's frame rate.
  min_fps: 0.0 # The least frame rate, on one core or a GPU of whichever node measures it.
intake:
  settle_minutes: 5.0 # A scheduled run leaves a clip for the next if one of its files is younger.
  bad_share: 0.1 # It sets bad clips aside, and fails if they are more than this share of a dataset.
fqtrack:
  model:
    backbone: resnet18.tv_in1k # A timm model. A ResNet stays frozen; InceptionV3 is fine-tuned.
    fine_tune: false # Train the backbone too, as the paper does.
    detail: true # Add a frozen ResNet's layer1 to the features, for sharper boxes.
    correlate: true # Show the head how well each cell matches each part of the target.
    search_size: 128 # Pixels.
    search_context: 4.0 # The search crop's side, in target sizes.
    head:
      kind: dense # FQTrack's paper has towers, and GFETrack's mlp.
      width: 64
      depth: 3
    memory_size: 64
    memory_context: 2.0
    width: 64
    anchor: true # Read the first frame on its own too.
    ema: true
    ema_groups: 4 # Groups of channels in the multi-scale attention on memory frames.
  sampling:
    recipe: small # How crops are placed. paper ignores the settings that its preset sets to no change.
    datasets: # Weights by name, in place of the datasets' own. They apply only if all are in the workspace.
    max_gap: 200 # Frames between the frames of one sample, at most.
    negatives: 0.1 # Share of samples whose search crop shows another object.
    shift: 0.22 # How far the target may be from the search crop's middle, as a share of its side.
    scale: 1.35 # Largest zoom of the search crop, in or out.
    stretch: 1.25 # Largest stretch of one axis; the other shrinks as much.
    rotation: 25.0 # Degrees.
    rotated: 0.5 # Share of search crops.
    colour: 0.3 # Largest change of brightness and contrast.
    saturation: 0.0 # Largest change.
    grey: 0.15 # Share of samples.
    blur: 0.2 # Share of crops.
    transposed: 0.25 # This and the rest are shares of the samples.
    shuffled_colours: 0.3
    parts: 0.0 # The target is a part of the labelled object.
    distractors: 0.3 # Another target is pasted beside it, or partly over it.
    memory_frames: 3
    memory_noise: 0.1 # Error in the boxes of all memory frames but the first, as a share of their size.
    memory_faults: 0.0 # Share of samples in which those frames have lost the target.
    memory_drift: true # Change those frames as the search crop is changed, so that they know more than the first frame.
  training:
    steps: 9000
    batch: 8 # Samples in a step.
    micro_batch: # Samples at a time, if a batch doesn't fit in memory. Their gradients add up.
    optimiser: adamw
    rate: 0.004 # The peak learning rate. It rises from first_rate in the warm-up, and falls to last_rate on a cosine.
    first_rate: 0.0
    last_rate: 0.0
    warmup: 0.05 # This and the next three are shares of the steps.
    cosine_from: 0.0
    drop_every: 0.0 # If not 0, the rate falls to a tenth this often, in place of the cosine.
    unfreeze_at: 0.0 # When a fine-tuned InceptionV3's blocks start to train.
    slow_rate: 0.1 # A fine-tuned backbone's share of the rate.
    weight_decay: 0.2
    decay_biases: false
    max_gradient: 10.0 # Clips the gradient's norm.
    mixed_precision: true # Train in bfloat16 where the hardware has it.
  finetune:
    parent: # Start from this model's weights: champion, a version such as fqtrack/3, or a bundle's folder.
    rate: 0.1 # With a parent, the share of the training's rates.
    passes: 1.0 # With a parent, the samples for each training frame. The training's own steps are the most.
  inference:
    window: 0.07 # Weight of the Hann window, which favours small moves.
    penalty_k: 0.08 # Penalty on changes of size and shape.
    size_rate: 0.6 # How fast the size follows the prediction; null is at once.
    lost_below: 0.1 # A frame with a lower score is flagged as lost, and its box stays where it was.
    memory_frames: 7 # The first frame, the previous one, and the rest from the pool of accepted frames.
    pool_limit: 256 # A fuller pool is thinned evenly.
    prev_frame: accepted # Use the previous frame always, the newest accepted one in its place, or only one that scored well.
    quality_gate: true # Without it every frame is accepted, and MetricNet and the evaluator are not trained.
  metricnet:
    model:
      backbone: resnet18.tv_in1k
      fine_tune: false # Train the whole ResNet, helped by a head that tells the training videos apart.
      patch_size: 48
      width: 128
    datasets: # As in sampling.
    training:
      steps: 500
      batch: 16 # Samples in a step.
      micro_batch: # Samples at a time, if a batch doesn't fit in memory. Their gradients add up.
      optimiser: adamw
      rate: 0.001 # The peak learning rate. It rises from first_rate in the warm-up, and falls to last_rate on a cosine.
      first_rate: 0.0
      last_rate: 0.0
      warmup: 0.05 # This and the next three are shares of the steps.
      cosine_from: 0.0
      drop_every: 0.0 # If not 0, the rate falls to a tenth this often, in place of the cosine.
      unfreeze_at: 0.0 # When a fine-tuned InceptionV3's blocks start to train.
      slow_rate: 0.1 # A fine-tuned backbone's share of the rate.
      weight_decay: 0.05
      decay_biases: false
      max_gradient: 10.0 # Clips the gradient's norm.
      mixed_precision: true # Train in bfloat16 where the hardware has it.
  rollout:
    recipe: small # small throws the box and puts it back; paper throws it only in a second pass, if failures are few.
    frames: 5000 # Budget of tracked frames on the training videos; validation gets a third as many.
    length: 150 # Frames in one rollout, at most.
    throw_every: 50 # Trackers rarely fail on their training videos, so this often the box is thrown off the target.
    rounds: 1 # Each round after the first rolls out again, with a gate that was trained on the round before.
  evaluator:
    recipe: small # paper samples every fourth history, in good and bad pairs, and keeps the most accurate weights.
    model:
      width: 64
    bad_overlap: 0.2 # A frame is bad up to this IoU with the truth, and good above 0.5.
    training:
      steps: 150
      batch: 32 # Samples in a step.
      micro_batch: # Samples at a time, if a batch doesn't fit in memory. Their gradients add up.
      optimiser: adamw
      rate: 0.002 # The peak learning rate. It rises from first_rate in the warm-up, and falls to last_rate on a cosine.
      first_rate: 0.0
      last_rate: 0.0
      warmup: 0.05 # This and the next three are shares of the steps.
      cosine_from: 0.0
      drop_every: 0.0 # If not 0, the rate falls to a tenth this often, in place of the cosine.
      unfreeze_at: 0.0 # When a fine-tuned InceptionV3's blocks start to train.
      slow_rate: 0.1 # A fine-tuned backbone's share of the rate.
      weight_decay: 0.05
      decay_biases: false
      max_gradient: 10.0 # Clips the gradient's norm.
      mixed_precision: false # Train in bfloat16 where the hardware has it.
gfetrack:
  model:
    backbone: resnet18.tv_in1k # A timm model.
    fine_tune: false # Train the backbone too, as the paper does.
    detail: true # Add a frozen ResNet's layer1 to the features, for sharper boxes.
    correlate: true # Show the head how well each cell matches each part of the target.
    search_size: 128 # Pixels.
    search_context: 4.0 # The search crop's side, in target sizes.
    head:
      kind: dense # FQTrack's paper has towers, and GFETrack's mlp.
      width: 64
      depth: 3
    template_size: 64
    template_context: 2.0
    width: 64
    heads: 2
    layers: 1 # Fusion layers, before the last cross-attention.
    hidden: 128 # Width of the feed-forward networks.
    dropout: 0.0
    matched_start: true # Start keys as equal to queries. Like then matches like at once, which a short training needs.
    pos_enc: true
    fsa: true # Without it, self-attention is a plain softmax.
    eca: true # Without it, cross-attention boosts nothing.
    fsa_features: 8 # Random features of the fast self-attention.
    eca_mode: position # What cross-attention boosts: the most attended positions, or large output values (elementwise).
    eca_threshold: 0.7
    eca_rate: 1.3
  sampling:
    recipe: small # How crops are placed. paper ignores the settings that its preset sets to no change.
    datasets: # Weights by name, in place of the datasets' own. They apply only if all are in the workspace.
    max_gap: 100 # Frames between the frames of one sample, at most.
    negatives: 0.1 # Share of samples whose search crop shows another object.
    shift: 0.22 # How far the target may be from the search crop's middle, as a share of its side.
    scale: 1.35 # Largest zoom of the search crop, in or out.
    stretch: 1.2 # Largest stretch of one axis; the other shrinks as much.
    rotation: 20.0 # Degrees.
    rotated: 0.5 # Share of search crops.
    colour: 0.3 # Largest change of brightness and contrast.
    saturation: 0.0 # Largest change.
    grey: 0.15 # Share of samples.
    blur: 0.2 # Share of crops.
    transposed: 0.25 # This and the rest are shares of the samples.
    shuffled_colours: 0.3
    parts: 0.0 # The target is a part of the labelled object.
    distractors: 0.3 # Another target is pasted beside it, or partly over it.
  training:
    steps: 4000
    batch: 8 # Samples in a step.
    micro_batch: # Samples at a time, if a batch doesn't fit in memory. Their gradients add up.
    optimiser: adamw
    rate: 0.004 # The peak learning rate. It rises from first_rate in the warm-up, and falls to last_rate on a cosine.
    first_rate: 0.0
    last_rate: 0.0
    warmup: 0.05 # This and the next three are shares of the steps.
    cosine_from: 0.0
    drop_every: 0.0 # If not 0, the rate falls to a tenth this often, in place of the cosine.
    unfreeze_at: 0.0 # When a fine-tuned InceptionV3's blocks start to train.
    slow_rate: 0.1 # A fine-tuned backbone's share of the rate.
    weight_decay: 0.2
    decay_biases: false
    max_gradient: 10.0 # Clips the gradient's norm.
    mixed_precision: true # Train in bfloat16 where the hardware has it.
  finetune:
    parent: # Start from this model's weights: champion, a version such as fqtrack/3, or a bundle's folder.
    rate: 0.1 # With a parent, the share of the training's rates.
    passes: 1.0 # With a parent, the samples for each training frame. The training's own steps are the most.
  inference:
    window: 0.07 # Weight of the Hann window, which favours small moves.
    penalty_k: 0.08 # Penalty on changes of size and shape.
    size_rate: 0.6 # How fast the size follows the prediction; null is at once.
    lost_below: 0.1 # A frame with a lower score is flagged as lost, and its box stays where it was.
