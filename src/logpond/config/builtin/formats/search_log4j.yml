description: log4j output, where one logger writes a function's name and the search criteria used.
dataset: search
kind: log4j
time_formats: ["%d %b %Y %H:%M:%S,%3f", "%Y-%m-%d %H:%M:%S,%3f", "%Y-%m-%d %H:%M:%S%.f"]
list_separator: "-"
# The logger's messages that do not match are about something else, and are skipped.
pattern: '^(?P<function_name>\w+(?:\.\w+)*)(?:-(?P<criteria>[\w.-]*))?$'
