"""BonDNet (Wen et al., Chem. Sci. 2021, doi:10.1039/D0SC05251E) and its reactant-only variant.

Only `network`, `training` and `fitting` need PyTorch. Prediction runs through ONNX Runtime.
"""
