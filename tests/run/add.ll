; add.comp, written by hand against the kernel ABI.
%kernel = type { i32, i32, i32, i32, [3 x i32], i32, i64, ptr }
@opwright_kernel_main = constant %kernel { i32 1, i32 1, i32 4, i32 8, [3 x i32] [i32 1, i32 1, i32 1], i32 0, i64 4, ptr @run }

define internal void @run(ptr %dispatch, i64 %first, i64 %end, ptr %scratch, ptr %flags) {
entry:
  %bindings = load ptr, ptr %dispatch
  %buffer = load ptr, ptr %bindings
  %data = load ptr, ptr %buffer
  %size.at = getelementptr { ptr, i64 }, ptr %buffer, i32 0, i32 1
  %size = load i64, ptr %size.at
  %length = udiv i64 %size, 4
  %push.at = getelementptr { ptr, ptr }, ptr %dispatch, i32 0, i32 1
  %push = load ptr, ptr %push.at
  %amount = load i32, ptr %push
  br label %loop
loop:
  %group = phi i64 [ %first, %entry ], [ %following, %next ]
  %more = icmp ult i64 %group, %end
  br i1 %more, label %check, label %done
check:
  %inside = icmp ult i64 %group, %length
  br i1 %inside, label %add, label %stray
add:
  %at = getelementptr i32, ptr %data, i64 %group
  %old = load i32, ptr %at
  store volatile i32 %old, ptr %scratch, align 64
  %kept = load volatile i32, ptr %scratch, align 64
  %new = add i32 %kept, %amount
  store i32 %new, ptr %at
  br label %next
stray:
  store i32 3, ptr %flags
  br label %next
next:
  %following = add i64 %group, 1
  br label %loop
done:
  ret void
}
