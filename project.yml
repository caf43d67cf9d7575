title: "Idioms, patterns and key phrases of a corpus"
description: |
  `spacy project run demo` ranks the State of the Union addresses since 2017. For your own texts,
  set variables after the project's folder:

      spacy project run demo . --vars.corpus my_texts --vars.lang de

vars:
  corpus: "assets/sotu.jsonl"  # a file or a folder
  out: "results"
  lang: ""  # empty: detected
  model: ""  # empty: the language's default
  adapter: ""  # for X-MOD models, such as de_CH
  pipeline: ""  # a trained spaCy pipeline, such as en_core_web_sm
  where: ""  # part of the corpus, such as topic=Sport; the rest is then the background
  background: ""  # a corpus or a frequency list
  device: "auto"
  finetune_config: "configs/finetune.cfg"
  foreground_model: "models/foreground"
  thesis_config: "configs/finetune-thesis.cfg"
  thesis_model: "models/thesis"
  # Options of the commands by the same name. Empty: the command's default.
  min_count: ""
  max_words: ""
  max_contexts: ""
  phraseness: ""
  keyness: ""
  epochs: ""
  sample: ""
  ideal_sample: ""

directories: ["assets", "configs"]

workflows:
  demo: ["prepare", "rank-base"]
  all: ["prepare", "finetune", "score", "rank"]
  thesis: ["prepare", "finetune-thesis", "thesis-tables"]

# The commands keep their own state, so none declares outputs for spaCy to hash: run again, they
# do only the work that is missing.
commands:
  - name: "prepare"
    help: "Save the demo corpus"
    script:
      - "python -m kpx_spacy demo-corpus assets/sotu.jsonl"

  - name: "rank-base"
    help: "Rank phrases, key phrases and patterns with the base model alone"
    script:
      - >-
        python -m kpx_spacy rank "${vars.corpus}" --out "${vars.out}" --lang "${vars.lang}"
        --where "${vars.where}" --background "${vars.background}" --pipeline "${vars.pipeline}"
        --model "${vars.model}" --adapter "${vars.adapter}" --device "${vars.device}"
        --min-count "${vars.min_count}" --max-words "${vars.max_words}"
        --max-contexts "${vars.max_contexts}" --phraseness "${vars.phraseness}"
        --keyness "${vars.keyness}"

  - name: "finetune"
    help: "Train the foreground model on the corpus"
    script:
      - >-
        python -m kpx_spacy finetune "${vars.corpus}" --out "${vars.foreground_model}"
        --config "${vars.finetune_config}" --lang "${vars.lang}" --where "${vars.where}"
        --model "${vars.model}" --adapter "${vars.adapter}" --device "${vars.device}"
        --epochs "${vars.epochs}"

  - name: "score"
    help: "Score phrases and patterns with the base model, into the store"
    script:
      - >-
        python -m kpx_spacy rank "${vars.corpus}" --out "${vars.out}" --lang "${vars.lang}"
        --where "${vars.where}" --background "${vars.background}" --pipeline "${vars.pipeline}"
        --model "${vars.model}" --adapter "${vars.adapter}" --device "${vars.device}"
        --min-count "${vars.min_count}" --max-words "${vars.max_words}"
        --max-contexts "${vars.max_contexts}" --phraseness "${vars.phraseness}"
        --lists phrases,patterns --top 0

  - name: "rank"
    help: "Write all three lists and the report, with the foreground model's keyness"
    script:
      - >-
        python -m kpx_spacy rank "${vars.corpus}" --out "${vars.out}" --lang "${vars.lang}"
        --where "${vars.where}" --background "${vars.background}" --pipeline "${vars.pipeline}"
        --model "${vars.model}" --adapter "${vars.adapter}" --device "${vars.device}"
        --min-count "${vars.min_count}" --max-words "${vars.max_words}"
        --max-contexts "${vars.max_contexts}" --phraseness "${vars.phraseness}"
        --keyness "${vars.keyness}" --foreground-model "${vars.foreground_model}"

  - name: "finetune-thesis"
    help: "Train the foreground model with the thesis's settings"
    script:
      - >-
        python -m kpx_spacy finetune "${vars.corpus}" --out "${vars.thesis_model}"
        --config "${vars.thesis_config}" --lang "${vars.lang}" --where "${vars.where}"
        --model "${vars.model}" --adapter "${vars.adapter}" --device "${vars.device}"
        --epochs "${vars.epochs}"

  - name: "thesis-tables"
    help: "Write the counterparts of the thesis's tables 5.3 to 5.21"
    script:
      - >-
        python -m kpx_spacy thesis "${vars.corpus}" --out "${vars.out}/thesis" --lang "${vars.lang}"
        --where "${vars.where}" --background "${vars.background}"
        --model "${vars.model}" --adapter "${vars.adapter}" --device "${vars.device}"
        --foreground-model "${vars.thesis_model}"
        --sample "${vars.sample}" --ideal-sample "${vars.ideal_sample}"
