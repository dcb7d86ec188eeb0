/* The floor for an engine's process: a referee that only passes recorded bytes to and fro.
   relay BOT INPUT...   starts BOT once for each INPUT, whose messages each end with a NUL. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
    FILE *inputs[16], *answers[16];
    int pipes[16], bots = argc - 2;
    if (bots < 1 || bots > 16) return 2;
    for (int bot = 0; bot < bots; bot++) {
        int to[2], from[2];
        if (!(inputs[bot] = fopen(argv[2 + bot], "r")) || pipe(to) || pipe(from)) return 1;
        if (!fork()) {
            dup2(to[0], 0), dup2(from[1], 1), close(to[1]);
            for (int other = 0; other < bot; other++) close(pipes[other]);
            execl("/bin/sh", "sh", "-c", argv[1], NULL);
            _exit(1);
        }
        close(to[0]), close(from[1]);
        pipes[bot] = to[1], answers[bot] = fdopen(from[0], "r");
    }
    char *text = NULL;
    size_t room = 0;
    long rounds = 0;
    for (;; rounds++) {
        for (int bot = 0; bot < bots; bot++) {
            ssize_t length = getdelim(&text, &room, 0, inputs[bot]) - 1;
            if (length < 0) goto end;
            if (write(pipes[bot], text, length) != length) return 1;
        }
        for (int bot = 0; bot < bots; bot++)
            if (getline(&text, &room, answers[bot]) < 0) return 1;
    }
end:
    for (int bot = 0; bot < bots; bot++) close(pipes[bot]);
    while (wait(NULL) > 0) {}
    printf("%ld\n", rounds - 1);
}
