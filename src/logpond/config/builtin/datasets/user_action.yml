description: One row per logged action in an article app. An exposure lists several articles.
columns:
  - {name: user_id, identifies: person, description: Who acted.}
  - {name: action, required: true, lower_case: true, description: "exposure, click, read, collect, share, or another."}
  - {name: article_ids, many: list, description: "The articles acted on, joined by commas."}
  - {name: channel_id, description: The channel that they were shown in.}
  - {name: algorithm, description: The recommendation algorithm that chose them.}
  - {name: read_ms, type: bigint, minimum: 0, description: "How long the user read, in milliseconds."}
