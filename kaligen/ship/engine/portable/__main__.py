"""One stage of a build, in a process of its own.

Alone, it prints the portable code. With a triple, it reads that code and prints an object.
"""

import sys

if __name__ == "__main__":
    if sys.argv[1:]:
        from kaligen.ship.engine.portable.machine_code import object_file

        sys.stdout.buffer.write(object_file(sys.stdin.buffer.read().decode(), sys.argv[1]))
    else:
        from kaligen.ship.engine.portable.lowering import portable_code

        sys.stdout.buffer.write(portable_code().encode())
