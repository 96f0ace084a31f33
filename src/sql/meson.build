sources += files('from.c', 'lexer.c', 'statement.c', 'token.c')
