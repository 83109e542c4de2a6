-- everything outside the ship, in screen coordinates

raider_warning,raider_beam=45,12

function new_space()
 rocks,raiders,shots,crates,sparks,stars={},{},{},{},{},{}
 rock_wait,laser_wait,shake=30,30,0
 for i=1,40 do add(stars,{x=rnd(128),y=rnd(128),depth=rnd{1,1,2,3}}) end
end

function add_spark(x,y,colour,speed)
 if(#sparks<80) add(sparks,{x=x,y=y,dx=(rnd(2)-1)*speed,dy=(rnd(2)-1)*speed,colour=colour,life=8+rnd(14)})
end

-- the ship's pixel at a place on the screen, if a solid one is there
function ship_pixel(x,y)
 x,y=x\1-ship.x\1,y\1-ship.y\1
 if(is_solid(x,y)) return x,y
end

function is_near(a,x,y,radius)
 return abs(a.x-x)<radius and abs(a.y-y)<radius and (a.x-x)^2+(a.y-y)^2<radius^2
end

function shatter(rock)
 del(rocks,rock)
 for i=1,rock.size*2 do add_spark(rock.x,rock.y,rnd{4,5,15},1.5) end
end

function update_rock(rock)
 rock.x+=rock.dx
 rock.y+=rock.dy
 rock.flash=false
 if(rock.y>140) return del(rocks,rock)
 for shot in all(shots) do
  if is_near(shot,rock.x,rock.y,rock.size+2) then
   del(shots,shot)
   rock.strength-=1
   rock.flash=true
  end
 end
 if rock.strength<=0 then
  if(#drones+#crates<9 and rnd()<.15) add(crates,{x=rock.x,y=rock.y})
  sfx(sound_crack)
  return shatter(rock)
 end
 if(not is_near(rock,ship.x+core_x,ship.y+core_y,26+rock.size)) return
 for point=0,8 do
  local reach=point<8 and rock.size*.6 or 0
  local x,y=ship_pixel(rock.x+cos(point/8)*reach,rock.y+sin(point/8)*reach)
  if x then
   if not shield_absorbs() then
    blast(x,y,rock.size+1.5,.25)
    shake=rock.size
    sfx(sound_hit)
   end
   return shatter(rock)
  end
 end
end

-- a raider lines up with the ship from behind or from a side, holds its aim, then fires
function add_raider()
 local raider=rnd{{x=0,y=112,dx=0,dy=-1},{x=0,y=112,dx=0,dy=-1},{x=4,y=0,dx=1,dy=0},{x=123,y=0,dx=-1,dy=0}}
 if raider.dx==0 then
  raider.x=ship.x+core_x+rnd(20)-10
 else
  raider.y=ship.y+core_y+rnd(16)-4
 end
 raider.age,raider.reach=0,0
 add(raiders,raider)
 sfx(sound_warning)
end

function update_raider(raider)
 raider.age+=1
 if(raider.age>raider_warning+raider_beam) return del(raiders,raider)
 if(raider.age<raider_warning or raider.is_blocked) return
 if(raider.age==raider_warning) sfx(sound_laser)
 for reach=0,128 do
  raider.reach=reach
  local x,y=ship_pixel(raider.x+raider.dx*reach,raider.y+raider.dy*reach)
  if x then
   raider.is_blocked=shield_absorbs()
   if not raider.is_blocked and raider.age%2==0 then
    blast(x,y,2,.25)
    shake=2
   end
   return
  end
 end
end

function update_crate(crate)
 crate.y+=.6
 if is_near(crate,ship.x+core_x,ship.y+core_y,20) then
  del(crates,crate)
  add_drone()
  announce("one more drone")
  sfx(sound_crate)
 elseif crate.y>130 then
  del(crates,crate)
 end
end

function update_dangers(sector)
 rock_wait-=1
 if rock_wait<=0 then
  rock_wait=sector.rock_wait*(.5+rnd())
  local size,x=2+flr(rnd(sector.rock_size-1)),rnd(148)-10
  -- rocks drift towards the ship, so no corner is safe
  local drift=(ship.x+core_x-x)/200*rnd(sector.rock_speed)
  add(rocks,{x=x,y=-8,dx=drift,dy=sector.rock_speed*(.75+rnd(.5)),size=size,strength=size-1})
 end
 laser_wait-=1
 if laser_wait<=0 and sector.laser_wait>0 then
  laser_wait=sector.laser_wait
  add_raider()
 end
 foreach(rocks,update_rock)
 foreach(raiders,update_raider)
 foreach(crates,update_crate)
 for shot in all(shots) do
  shot.y-=4
  if(shot.y<4) del(shots,shot)
 end
end

function update_scenery()
 for star in all(stars) do star.y=(star.y+star.depth*speed/2)%128 end
 for spark in all(sparks) do
  spark.x+=spark.dx
  spark.y+=spark.dy+.5
  spark.life-=1
  if(spark.life<0) del(sparks,spark)
 end
 shake=max(shake-.5)
 shake_x,shake_y=flr(rnd(shake)-shake/2+.5),flr(rnd(shake)-shake/2+.5)
end

function draw_stars()
 for star in all(stars) do
  line(star.x,star.y,star.x,star.y-star.depth*speed/3,({1,5,13})[star.depth])
 end
end

function draw_raider(raider)
 local x,y,dx,dy,age=raider.x,raider.y,raider.dx,raider.dy,raider.age
 if age<raider_warning then
  for reach=age%4,128,4 do pset(x+dx*reach,y+dy*reach,age>raider_warning-12 and 14 or 8) end
 else
  local end_x,end_y=x+dx*raider.reach,y+dy*raider.reach
  rectfill(x-1,y-1,end_x+1,end_y+1,14)
  line(x,y,end_x,end_y,7)
  circfill(end_x,end_y,2+age%2,raider.is_blocked and 12 or 7)
 end
 local hidden=max(8-age)
 sspr(48,0,13,7,x-6-dx*hidden,y-3-dy*hidden)
end

function draw_dangers()
 for rock in all(rocks) do
  local x,y,size=rock.x,rock.y,rock.size
  circfill(x,y,size,rock.flash and 7 or 5)
  circfill(x-1,y-1,size-1,rock.flash and 7 or 4)
  circfill(x+size/4,y-size/4,size/4,5)
  pset(x-size/2,y-size/2,15)
 end
 foreach(raiders,draw_raider)
 for crate in all(crates) do sspr(64,0,7,7,crate.x-3,crate.y-3) end
 for shot in all(shots) do line(shot.x,shot.y,shot.x,shot.y+2,8) end
end

function draw_sparks()
 for spark in all(sparks) do pset(spark.x,spark.y,spark.colour) end
end
