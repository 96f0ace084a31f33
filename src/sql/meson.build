sources += files('lexer.c', 'statement.c', 'token.c')
