from clustering.commands.glyphsort import main

main(prog_name="glyphsort")
