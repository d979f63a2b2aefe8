/* Checks what the headers of this folder promise, as far as it can be known without running the program. */
#ifndef IR_VALIDATE_H
#define IR_VALIDATE_H

#include "ir/ir.h"

/* Fails with DXL_ERROR_INTERNAL unless the program is valid and finished. */
void ir_validate(struct work *work, const struct ir_program *program);

/* Fails with DXL_ERROR_MALFORMED and a line, unless ir_finish() would make the program valid. Its kinds are settled
 * already. The lines are those of each instruction, and of each block's exit. */
void ir_validate_text(struct work *work, const struct ir_program *program, const uint32_t *insn_lines,
                      const uint32_t *exit_lines);

#endif
