description: One row per search.
columns:
  - {name: function_name, required: true, description: The search form or function.}
  - {name: criteria, many: set, description: "The criteria used, sorted and joined by commas. NULL for none."}
