-- Publishes a new version of a day in one step.
alter table {{ name }} partition (dt = {{ dt | text }}) set location {{ location | text }}
