int user(void);

int user(void) {
    return 0;
}
