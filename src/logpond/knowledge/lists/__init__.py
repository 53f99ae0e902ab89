"""Public lists of domains, which label whole sites that no rule or instance does."""
