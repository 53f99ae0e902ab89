{{ duplicate_lines(source('http', 'landed')) }}
