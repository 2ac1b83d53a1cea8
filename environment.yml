# conda env create -f environment.yml && conda activate dlref
name: dlref
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - numpy>=2.0
  - matplotlib-base>=3.9
  - pillow>=10.1
  - charset-normalizer>=3.3
  - jupyterlab>=4.2
  - onnx>=1.17
  - pip
  - pip:
      - --editable .
