# GFETrack's paper, for `trackpipe paper gfetrack`. tracking/published.py describes the keys.

# The paper claims no post-processing. This is the window of its baseline, TransT.
tunings:
  default: {inference: {window: 0.49}}

benchmarks:
  OTB100: {layout: otb}
  LaSOT: {layout: lasot}
  UAV123: {layout: uav123}
  VOT2018: {layout: vot2018}

tables:
  Results:
    GFETrack:
      switches: &whole [gfetrack.model.fsa=true, gfetrack.model.eca=true, gfetrack.model.pos_enc=true]
      figures:
        OTB100: {auc: 0.708, precision: 0.911}
        LaSOT: {auc: 0.675, precision: 0.732}
        UAV123: {auc: 0.673, precision: 0.870}
        VOT2018: {eao: 0.362, accuracy: 0.637, robustness: 0.281}

  Ablation:
    M1, all three:
      switches: *whole
      figures: {OTB100: {auc: 0.708}}
    M2, no FSA:
      switches: [gfetrack.model.fsa=false, gfetrack.model.eca=true, gfetrack.model.pos_enc=true]
      figures: {OTB100: {auc: 0.703}}
    M3, no ECA:
      switches: [gfetrack.model.fsa=true, gfetrack.model.eca=false, gfetrack.model.pos_enc=true]
      figures: {OTB100: {auc: 0.697}}
    M4, no positions:
      switches: [gfetrack.model.fsa=true, gfetrack.model.eca=true, gfetrack.model.pos_enc=false]
      figures: {OTB100: {auc: 0.695}}
    M5, none:
      switches: [gfetrack.model.fsa=false, gfetrack.model.eca=false, gfetrack.model.pos_enc=false]
      figures: {OTB100: {auc: 0.693}}
