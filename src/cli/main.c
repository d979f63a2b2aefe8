#include "cli/cli.h"

int main(void)
{
    return cli_usage_error(NULL, "no command is built in");
}
