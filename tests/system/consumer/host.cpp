void print_answers(const char* device);

int main(int /*argc*/, char** argv) { print_answers(argv[1]); }
