# FQTrack's paper, for `trackpipe paper fqtrack`. tracking/published.py describes the keys.

# These are STMTrack's values. The paper gives none.
tunings:
  default: {inference: {penalty_k: 0.04, window: 0.21, size_rate: 0.95}, context: 4.0}
  OTB2015: {inference: {penalty_k: 0.0759, window: 0.2053, size_rate: 0.5501}, context: 4.0}
  UAV123: {inference: {penalty_k: 0.0707, window: 0.2030, size_rate: 0.5405}, context: 4.1717}
  VOT2018: {inference: {penalty_k: 0.0412, window: 0.2674, size_rate: 0.9629}, context: 4.0563}

benchmarks:
  OTB2015: {layout: otb, tuning: OTB2015}
  GOT-10k: {layout: got10k}
  LaSOT: {layout: lasot}
  TrackingNet: {layout: trackingnet}
  UAV123: {layout: uav123, tuning: UAV123}

tables:
  Results:
    FQTrack:
      switches: &whole [fqtrack.model.ema=true, fqtrack.inference.quality_gate=true]
      figures:
        OTB2015: {auc: 0.728, precision: 0.951}
        LaSOT: {auc: 0.613, precision: 0.639, norm_precision: 0.691}
        TrackingNet: {auc: 0.793, precision: 0.764, norm_precision: 0.848}
        UAV123: {auc: 0.640}
    GOT-10k alone:
      alone: got10k
      switches:
        - fqtrack.model.ema=true
        - fqtrack.inference.quality_gate=true
        - "fqtrack.sampling.datasets={got10k: 1}"
        - "fqtrack.metricnet.datasets={got10k: 1}"
      schedule: [fqtrack.training.batch=32] # Epochs of 150,000 samples, so the steps stay.
      figures:
        GOT-10k: {ao: 0.634, sr50: 0.721, sr75: 0.560}

  Ablation:
    no EMA, no gate:
      switches: [fqtrack.model.ema=false, fqtrack.inference.quality_gate=false]
      figures:
        OTB2015: {auc: 0.717, precision: 0.914}
        LaSOT: {auc: 0.604, precision: 0.630}
    EMA, no gate:
      switches: [fqtrack.model.ema=true, fqtrack.inference.quality_gate=false]
      figures:
        OTB2015: {auc: 0.724, precision: 0.940}
        LaSOT: {auc: 0.610, precision: 0.637}
    EMA and gate:
      switches: *whole
      figures:
        OTB2015: {auc: 0.728, precision: 0.951}
        LaSOT: {auc: 0.613, precision: 0.639}

  # The paper doesn't say that this table is ungated, but its best row nearly equals the ungated one above.
  Memory size, without the gate:
    3 frames:
      switches: [fqtrack.inference.memory_frames=3, fqtrack.inference.quality_gate=false]
      figures: {OTB2015: {auc: 0.714, precision: 0.916}}
    4 frames:
      switches: [fqtrack.inference.memory_frames=4, fqtrack.inference.quality_gate=false]
      figures: {OTB2015: {auc: 0.716, precision: 0.924}}
    5 frames:
      switches: [fqtrack.inference.memory_frames=5, fqtrack.inference.quality_gate=false]
      figures: {OTB2015: {auc: 0.716, precision: 0.932}}
    6 frames:
      switches: [fqtrack.inference.memory_frames=6, fqtrack.inference.quality_gate=false]
      figures: {OTB2015: {auc: 0.720, precision: 0.938}}
    7 frames:
      switches: [fqtrack.inference.memory_frames=7, fqtrack.inference.quality_gate=false]
      figures: {OTB2015: {auc: 0.724, precision: 0.942}}
    8 frames:
      switches: [fqtrack.inference.memory_frames=8, fqtrack.inference.quality_gate=false]
      figures: {OTB2015: {auc: 0.709, precision: 0.925}}
