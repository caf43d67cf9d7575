title: "Idioms, patterns and key phrases of a corpus"
description: |
  `spacy project run demo` ranks the State of the Union addresses since 2017. For your own texts,
  set variables after the project's folder:

      spacy project run demo . --vars.corpus my_texts --vars.lang de

  spaCy reads a value such as 2021.10 as a number, so write that folder as ./2021.10.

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
  labels: "assets/labels.cupt"  # for the tagger: key phrase lists, IOB, cupt or conllulex
  tagger_lang: "en"
  tagger_config: "configs/tagger.cfg"
  silver_config: "configs/tagger-silver.cfg"
  tagger_name: "phrase_tagger"  # its package is named en_phrase_tagger
  gpu_id: -1  # 0 trains on a GPU; on NVIDIA's, after pip install ".[cuda]"
  streusle_train: "assets/streusle.ud_train.conllulex"
  streusle_dev: "assets/streusle.ud_dev.conllulex"
  dictionary: "assets/idioms.txt"  # for the idiom tagger: one citation form a line
  examples: ""  # sentences that use its entries as idioms
  literal: ""  # sentences that use them literally
  novels_en: "assets/novels-en"  # these five rebuild the shipped idiom heads
  novels_de: "assets/novels-de"
  wiktionary_en: "assets/en-wiktionary.txt"
  wiktionary_de: "assets/de-wiktionary.txt"
  addresses_since: 1934
  # Options of the commands by the same name. Empty: the command's default.
  min_count: ""
  max_words: ""
  max_contexts: ""
  phraseness: ""
  keyness: ""
  epochs: ""
  sample: ""
  ideal_sample: ""

directories: ["assets", "configs", "packages"]

workflows:
  demo: ["prepare", "rank-base"]
  all: ["prepare", "finetune", "score", "rank"]
  thesis: ["prepare", "finetune-thesis", "thesis-tables"]
  tagger: ["convert", "train", "evaluate", "package"]
  silver-tagger: ["prepare", "silver-labels", "train-silver"]
  english-head: ["train-english-head"]
  german-head: ["train-german-head"]
  idiom-tagger: ["idiom-data", "train-idioms"]
  idiom-heads: ["idiom-heads-data", "train-idiom-heads"]

# Our commands keep their own state, so they declare no outputs for spaCy to hash: run again, they
# do only the work that is missing.
# On Windows, spaCy leaves quotes in the arguments: kpx takes them off, but spaCy's own commands
# only do so for a config's values.
commands:
  - name: "prepare"
    help: "Save the demo corpus"
    script:
      - "python -m kpx_spacy demo-corpus assets/sotu.jsonl"

  - name: "rank-base"
    help: "Rank idioms, phrases, key phrases and patterns with the base model alone"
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
    help: "Score idioms, phrases and patterns with the base model, into the store"
    script:
      - >-
        python -m kpx_spacy rank "${vars.corpus}" --out "${vars.out}" --lang "${vars.lang}"
        --where "${vars.where}" --background "${vars.background}" --pipeline "${vars.pipeline}"
        --model "${vars.model}" --adapter "${vars.adapter}" --device "${vars.device}"
        --min-count "${vars.min_count}" --max-words "${vars.max_words}"
        --max-contexts "${vars.max_contexts}" --phraseness "${vars.phraseness}"
        --lists idioms,phrases,patterns --top 0

  - name: "rank"
    help: "Write all four lists and the report, with the foreground model's keyness"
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

  - name: "convert"
    help: "Turn labelled phrases into training data, and hold a tenth out"
    script:
      - >-
        python -m kpx_spacy convert "${vars.labels}" --lang "${vars.tagger_lang}"
        --out corpus/train.spacy --held-out corpus/dev.spacy

  - name: "train"
    help: "Train a phrase_tagger"
    script:
      - >-
        python -m spacy train ${vars.tagger_config} --output training/tagger
        --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy --gpu-id ${vars.gpu_id}
        --nlp.lang ${vars.tagger_lang} --components.phrase_tagger.model="${vars.model}"

  - name: "evaluate"
    help: "Score the tagger on the held-out part"
    script:
      - >-
        python -m spacy benchmark accuracy training/tagger/model-best corpus/dev.spacy
        --output training/tagger/metrics.json --gpu-id ${vars.gpu_id}

  - name: "package"
    help: "Build a wheel of the tagger, with its encoder, in packages/"
    script:
      - >-
        python -m spacy package training/tagger/model-best packages --name ${vars.tagger_name}
        --version 1.0.0 --build wheel --force

  - name: "silver-labels"
    help: "Rank the corpus's phrases, and label the corpus with them"
    script:
      - >-
        python -m kpx_spacy rank "${vars.corpus}" --out "${vars.out}/silver"
        --lang "${vars.tagger_lang}" --where "${vars.where}" --model "${vars.model}"
        --device "${vars.device}" --lists phrases --min-count 3 --max-words 4 --max-contexts 2
        --top 0
      - >-
        python -m kpx_spacy silver "${vars.corpus}" --phrases "${vars.out}/silver/phrases.tsv"
        --lang "${vars.tagger_lang}" --where "${vars.where}"
        --out corpus/silver-train.spacy --held-out corpus/silver-dev.spacy

  - name: "train-silver"
    help: "Train a phrase_tagger on the silver labels, into training/silver/model-last"
    script:
      - >-
        python -m spacy train ${vars.silver_config} --output training/silver
        --paths.train corpus/silver-train.spacy --paths.dev corpus/silver-dev.spacy
        --gpu-id ${vars.gpu_id} --nlp.lang ${vars.tagger_lang}
        --components.phrase_tagger.model="${vars.model}"

  - name: "train-english-head"
    help: "Rebuild the shipped English head from STREUSLE, into training/english/model-last"
    script:
      - 'python -m kpx_spacy convert "${vars.streusle_train}" --out corpus/streusle-train.spacy'
      - 'python -m kpx_spacy convert "${vars.streusle_dev}" --out corpus/streusle-dev.spacy'
      - >-
        python -m spacy train configs/tagger.cfg --output training/english
        --paths.train corpus/streusle-train.spacy --paths.dev corpus/streusle-dev.spacy
        --components.phrase_tagger.model="${vars.model}"

  - name: "train-german-head"
    help: "Rebuild the shipped German head, in a checkout, into training/german/model-last"
    script:
      - "python -m kpx_spacy convert assets/chunks/de.marked --out corpus/german.spacy"
      - >-
        python -m spacy train configs/tagger.cfg --output training/german --nlp.lang de
        --paths.train corpus/german.spacy --paths.dev corpus/german.spacy
        --training.max_steps 400 --components.phrase_tagger.model="${vars.model}"

  - name: "idiom-data"
    help: "Match a dictionary in the corpus, and hold a tenth of its idioms out"
    script:
      - >-
        python -m kpx_spacy idiom-data "${vars.corpus}" --dictionary "${vars.dictionary}"
        --examples "${vars.examples}" --literal "${vars.literal}" --lang "${vars.tagger_lang}"
        --out corpus/idioms-train.spacy --held-out corpus/idioms-dev.spacy

  - name: "train-idioms"
    help: "Train an idiom_tagger, into training/idioms/model-best"
    script:
      - >-
        python -m spacy train configs/idioms.cfg --output training/idioms
        --paths.train corpus/idioms-train.spacy --paths.dev corpus/idioms-dev.spacy
        --gpu-id ${vars.gpu_id} --nlp.lang ${vars.tagger_lang}
        --components.idiom_tagger.model="${vars.model}"

  - name: "idiom-heads-data"
    help: "Make the shipped idiom heads' training data, in a checkout"
    script:
      - >-
        python -m kpx_spacy idiom-data "${vars.novels_en}" --dictionary "${vars.wiktionary_en}"
        --examples assets/idioms/en.txt --literal assets/idioms/en-literal.txt --lang en
        --out corpus/idiom-heads/en/novels.spacy
      - "python -m kpx_spacy demo-corpus corpus/addresses.jsonl --since ${vars.addresses_since} --until 1984"
      - >-
        python -m kpx_spacy idiom-data corpus/addresses.jsonl --dictionary "${vars.wiktionary_en}"
        --plain 5 --lang en --out corpus/idiom-heads/en/addresses.spacy
      - >-
        python -m kpx_spacy idiom-data "${vars.novels_de}" --dictionary "${vars.wiktionary_de}"
        --examples assets/idioms/de.txt --literal assets/idioms/de-literal.txt --lang de
        --out corpus/idiom-heads/de.spacy
      - >-
        python -m kpx_spacy idiom-data "${vars.novels_en}" --dictionary "${vars.wiktionary_en}"
        --examples assets/idioms/en.txt --literal assets/idioms/en-literal.txt --lang en
        --per-entry 1 --out corpus/idiom-heads/xx/en.spacy
      - >-
        python -m kpx_spacy idiom-data "${vars.novels_de}" --dictionary "${vars.wiktionary_de}"
        --examples assets/idioms/de.txt --literal assets/idioms/de-literal.txt --lang de
        --per-entry 1 --out corpus/idiom-heads/xx/de.spacy

  - name: "train-idiom-heads"
    help: "Rebuild the shipped idiom heads, into training/idioms-LANG/model-last"
    script:
      - >-
        python -m spacy train configs/idioms.cfg --output training/idioms-en --nlp.lang en
        --paths.train corpus/idiom-heads/en --paths.dev corpus/idiom-heads/en
        --gpu-id ${vars.gpu_id} --components.idiom_tagger.model="${vars.model}"
      - >-
        python -m spacy train configs/idioms.cfg --output training/idioms-de --nlp.lang de
        --paths.train corpus/idiom-heads/de.spacy --paths.dev corpus/idiom-heads/de.spacy
        --gpu-id ${vars.gpu_id} --components.idiom_tagger.model="${vars.model}"
      - >-
        python -m spacy train configs/idioms.cfg --output training/idioms-xx --nlp.lang xx
        --paths.train corpus/idiom-heads/xx --paths.dev corpus/idiom-heads/xx
        --training.max_steps 800
        --gpu-id ${vars.gpu_id} --components.idiom_tagger.model="${vars.model}"
