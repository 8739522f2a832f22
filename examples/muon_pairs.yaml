name: muon_pairs
description: A histogram of the missing transverse momentum of the collisions in which two muons may come from a Z boson.
inputs:
  pt: {type: list<f32>, column: Muon.pt}
  eta: {type: list<f32>, column: Muon.eta}
  phi: {type: list<f32>, column: Muon.phi}
  mass: {type: list<f32>, column: Muon.mass}
  charge: {type: list<i32>, column: Muon.charge}
  missing: {type: "f32[events]", column: MET.pt}
steps:
  px1, px2: combinations(pt * cos(phi), 2)
  py1, py2: combinations(pt * sin(phi), 2)
  pz1, pz2: combinations(pt * sinh(eta), 2)
  energy1, energy2: combinations(hypot(pt * cosh(eta), mass), 2)
  signed1, signed2: combinations(pt * f32(charge), 2)
  pair_mass: sqrt(pow(energy1 + energy2, 2) - pow(px1 + px2, 2) - pow(py1 + py2, 2) - pow(pz1 + pz2, 2))
  like_z: signed1 * signed2 < 0 and 60 < pair_mass and pair_mass < 120
  counts: histogram(missing[any(like_z, axis=-1)], 100, 0, 2000)
outputs: [counts]
expect: {launches: 3}
